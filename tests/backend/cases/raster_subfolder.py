"""The image and colour bar are found when the figure is input from a
subfolder, and they fill their frames."""

# expect: Level
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
fig.colorbar(ax.imshow(rng.random((12, 16))), label="Level")
fig.savefig("raster_subfolder.pgf")
