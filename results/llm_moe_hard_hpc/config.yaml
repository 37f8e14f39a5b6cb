seed: 19
replicates: 1
lengths:
- 7
- 8
test_examples: 400
ties_density: 0.2
routed: true
lora:
  rank: 8
  examples: 1024
  epochs: 24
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
