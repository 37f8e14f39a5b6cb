seed: 9
replicates: 100
loci: 16
K:
- 0
- 1
- 2
- 4
- 8
rates:
- 0.0
- 0.05
- 0.1
- 0.2
- 0.35
- 0.5
parents: 6
brood: 200
