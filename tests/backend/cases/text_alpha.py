"""Both labels are equally faint, whether opacity comes from alpha or from an
RGBA colour; text coloured 'none' is invisible."""

# expect: By alpha
# expect: By colour
import matplotlib.pyplot as plt

fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.text(0.1, 0.75, "By alpha", size=14.4, alpha=0.25)
ax.text(0.1, 0.45, "By colour", size=14.4, color=(0, 0, 0, 0.25))
ax.text(0.1, 0.15, "Hidden", size=14.4, color="none")
fig.savefig("text_alpha.pgf")
