seed: 11
replicates: 60
loci: 18
K: 4
population: 40
generations: 50
rate: 0.2
mutation: 0.01
