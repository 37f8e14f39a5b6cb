seed: 4
replicates: 100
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
g:
- 0.0
- 0.05
tail_items: 500
kept_share: 0.25
child_sample: 2000
truth:
  K: 1000
  zipf_s: 1.1
