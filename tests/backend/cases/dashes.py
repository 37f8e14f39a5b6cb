"""Custom dash patterns, offsets and gap colours look as they do on screen."""

# expect: Pattern
import matplotlib.pyplot as plt

fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.axhline(1, dashes=(6, 2, 1, 2), lw=2)
ax.axhline(2, linestyle=(4, (4, 4)), lw=2)
ax.axhline(3, linestyle=(0, (0.01, 2)), lw=3, dash_capstyle="round")
ax.axhline(4, linestyle="--", gapcolor="orange", lw=2)
ax.set(ylim=(0, 5), xlabel="Pattern")
fig.savefig("dashes.pgf")
