"""Clipped text stops at the axes edge, and contour labels sit in the gaps of
their lines."""

# expect: Height
import matplotlib.pyplot as plt
import numpy as np

fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
x = np.linspace(-2, 2, 40)
ax.clabel(ax.contour(x, x, np.hypot(*np.meshgrid(x, x)), levels=[1, 2]))
ax.text(0.9, 0, "Runs past the frame", clip_on=True)
ax.set_ylabel("Height")
ax.yaxis.set_label_position("right")
fig.savefig("text_clip.pgf")
