"""Overlapping transparent bands and markers blend as they do on screen."""

# expect: Share
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
x = np.linspace(0, 1, 20)
ax.fill_between(x, x, alpha=0.4)
ax.fill_between(x, 1 - x, color=(1, 0.5, 0, 0.4))
ax.plot(*rng.random((2, 25)), "o", ms=12, alpha=0.3, color="black")
ax.set_xlabel("Share")
fig.savefig("alpha_fill.pgf")
