seed: 15
latent: 16
epochs: 12
batch: 50
learning_rate: 0.003
columns: 10
row_generations:
- 0
- 4
- 8
- 12
- 15
crop:
  top: 0
  left: 0
row_centres:
- 42.0
- 126.0
- 210.0
- 294.0
- 378.0
