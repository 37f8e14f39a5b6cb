seed: 14
replicates: 60
loci: 16
K:
- 0
- 2
- 5
- 8
breadths:
- 0.03125
- 0.0625
- 0.125
- 0.25
- 0.5
- 1.0
population: 64
generations: 60
record_every: 20
suitors: 2
rate: 0.2
mutation: 0.01
