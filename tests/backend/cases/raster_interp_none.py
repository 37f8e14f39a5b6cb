"""An image with interpolation 'none' shows 4 by 5 sharp cells aligned with the
red grid."""

# expect: Column
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.imshow(rng.random((4, 5)), interpolation="none", extent=(0, 5, 0, 4))
ax.set_yticks(range(5))
ax.grid(color="red")
ax.set_xlabel("Column")
fig.savefig("raster_interp_none.pgf")
