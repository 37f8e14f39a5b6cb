"""Each text is set at the size asked for (3, 6.5, 13 and 32 pt), not snapped
to a Computer Modern design size."""

# expect: Size 3
# expect: Size 6.5
# expect: Size 13
# expect: Size 32
import matplotlib.pyplot as plt

fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
for y, size in zip([0.85, 0.7, 0.5, 0.1], [3, 6.5, 13, 32], strict=False):
    ax.text(0.05, y, f"Size {size}", fontsize=size)
fig.savefig("font_sizes.pgf")
