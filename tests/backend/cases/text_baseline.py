"""Word tick labels share one baseline whether or not they have tall letters."""

# expect: mean
# expect: half
# expect: gap
# expect: Total
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.bar(["mean", "half", "gap", "Total"], rng.uniform(1, 3, 4))
fig.savefig("text_baseline.pgf")
