seed: 18
replicates: 5
lengths:
- 4
- 6
test_examples: 400
ties_density: 0.2
routed: false
lora:
  rank: 8
  examples: 1024
  epochs: 8
  batch: 32
  learning_rate: 0.005
pretraining:
  seed: 17
  model:
    layers: 2
    width: 64
    heads: 4
  family_lengths:
  - 2
  - 4
  other_lengths:
  - 2
  - 8
  examples_per_task: 20000
  steps: 2500
  batch: 48
  learning_rate: 0.004
