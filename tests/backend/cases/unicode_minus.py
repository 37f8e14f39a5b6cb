"""Negative tick labels and a typed U+2212 print with a true minus sign."""

# expect: Shift from −4 to 4
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(np.arange(-4, 5), rng.normal(size=9))
ax.set_xlabel("Shift from −4 to 4")
fig.savefig("unicode_minus.pgf")
