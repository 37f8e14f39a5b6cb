"""A scatter plot with one far outlier outside the limits compiles and shows
the points in view."""

# expect: Input
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
x, y = rng.random((2, 30))
y[0] = 5000
ax.scatter(x, y, c=x)
ax.set(ylim=(0, 1), xlabel="Input")
fig.savefig("dim_scatter_zoom.pgf")
