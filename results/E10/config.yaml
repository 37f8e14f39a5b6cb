seed: 10
replicates: 100
loci: 16
K:
- 0
- 1
- 2
- 4
- 6
- 8
rate: 0.2
parents: 6
brood: 200
