"""A Gouraud-shaded mesh is drawn as a smooth colour field."""

# expect: Column
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.pcolormesh(rng.random((6, 8)), shading="gouraud")
ax.set_xlabel("Column")
fig.savefig("gouraud.pgf")
