"""The lines of multi-line labels do not overlap and are centred on each other."""

# expect: A fairly long first title line
# expect: short
# expect: Total rainfall
# expect: second row
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum())
ax.set_title("A fairly long first title line\nshort")
ax.set_ylabel("Total rainfall\n(mm)")
ax.text(0.5, 1, "left block\nsecond row")
fig.savefig("text_multiline.pgf")
