"""Rasterized dots lie exactly inside their vector rings at a saving resolution
unlike the figure's, with tight cropping."""

# expect: Position
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
plt.rcParams.update({"savefig.dpi": 300, "savefig.bbox": "tight"})
x, y = rng.random((2, 15))
ax.scatter(x, y, s=30, rasterized=True)
ax.scatter(x, y, s=90, facecolors="none", edgecolors="red")
ax.set_xlabel("Position")
fig.savefig("raster_rasterized.pgf")
