seed: 8
replicates: 200
parents:
- 1
- 2
- 3
- 5
- 8
- 12
rho:
- 0.0
- 0.5
- 1.0
society:
  L: 24
  right_share: 0.5
