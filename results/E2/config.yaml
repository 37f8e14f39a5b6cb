seed: 2
replicates: 100
generations: 1200
record_every: 40
dynamics:
  n: 200
  m:
  - 0
  - 1
  - 2
  - 4
  - 6
  - 8
  - 10
  - 14
  - 20
  - 30
  - 50
truth:
  K: 1000
  zipf_s: 1.1
