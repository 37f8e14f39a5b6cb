"""Bars that start at zero on a log axis compile and reach the bottom of the
frame."""

# expect: Bin
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.bar(range(5), 10 ** rng.uniform(0.3, 3, 5), log=True)
ax.yaxis.set_major_formatter("{x:g}")
ax.set_xlabel("Bin")
fig.savefig("dim_log_bars.pgf")
