seed: 16
replicates: 5
relabelled_classes:
- 0
- 2
- 4
- 6
- 8
- 10
training:
  hidden:
  - 128
  - 128
  images: 4000
  epochs: 15
  batch: 100
  learning_rate: 0.1
  momentum: 0.9
