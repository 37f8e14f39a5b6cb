"""Star and dot hatches are solid shapes, and a dashed bar edge does not make
the hatch lines dashed."""

# expect: stars
# expect: dots
# expect: dashed
import matplotlib.pyplot as plt

fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
style = {"facecolor": "white", "edgecolor": "black"}
ax.bar("stars", 2, hatch="*", **style)
ax.bar("dots", 2, hatch=".", **style)
ax.bar("dashed", 2, hatch="/", linestyle="--", **style)
fig.savefig("hatch_filled_dashed.pgf")
