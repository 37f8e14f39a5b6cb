"""A haloed label is real text in the same font as the plain label under it."""

# expect: Halo label
# expect: Plain label
import matplotlib.pyplot as plt
from matplotlib.patheffects import withStroke

fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.set_facecolor("lightsteelblue")
ax.text(
    0.1, 0.6, "Halo label", size=14.4, path_effects=[withStroke(linewidth=3, foreground="white")]
)
ax.text(0.1, 0.3, "Plain label", size=14.4)
fig.savefig("text_path_effects.pgf")
