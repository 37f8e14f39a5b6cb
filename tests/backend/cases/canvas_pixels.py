"""A script that reads the default backend's pixels gets them, and its figure is still saved."""

# expect: 330 by 240 pixels
import matplotlib.pyplot as plt
import numpy as np

fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
fig.canvas.draw()
height, width, _ = np.asarray(fig.canvas.buffer_rgba()).shape
ax.set_title(f"{width} by {height} pixels")
fig.savefig("canvas_pixels.pgf")
