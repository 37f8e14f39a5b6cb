"""A plot of 50,000 identical markers compiles within seconds in TeX's default
memory."""

# expect: Score
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(*rng.normal(size=(2, 50000)), ".", ms=1)
ax.set_xlabel("Score")
fig.savefig("big_markers.pgf")
