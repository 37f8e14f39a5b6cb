"""A figure whose file name has spaces and dots compiles and finds its image."""

# expect: Column
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.imshow(rng.random((6, 8)))
ax.set_xlabel("Column")
fig.savefig("file_name with.dots v1.2.pgf")
