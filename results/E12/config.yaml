seed: 12
replicates: 40
hybrids: 200
rho:
- 0.02
- 0.05
- 0.1
divergence:
- 0
- 8
- 16
- 24
- 32
- 40
- 48
- 56
- 64
- 72
- 80
ancestor_fitness: 1.0
benefit: 0.05
cost: 0.25
