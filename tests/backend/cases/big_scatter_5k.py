"""A colour-mapped scatter of 5,000 points adds about a second at most to each
manuscript compile."""

# expect: Score
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
x, y = rng.normal(size=(2, 5000))
ax.scatter(x, y, c=x, s=3)
ax.set_xlabel("Score")
fig.savefig("big_scatter_5k.pgf")
