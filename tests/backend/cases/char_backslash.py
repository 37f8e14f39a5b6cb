"""Backslashes in plain text that is not LaTeX (a folder name) print as
backslashes."""

# expect: D:\scans\march
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum())
ax.set_title(r"Source D:\scans\march")
fig.savefig("char_backslash.pgf")
