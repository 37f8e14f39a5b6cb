"""NaN and infinite values leave gaps in the line, markers, band and bars, and
nothing else changes."""

# expect: Index
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
x = np.arange(12.0)
y = rng.uniform(1, 2, 12)
y[3], y[8] = np.nan, np.inf
ax.plot(x, y + 2, "o-")
ax.fill_between(x, y + 1.7, y + 2.3, alpha=0.3)
ax.scatter(x, y + 1, color="C1")
ax.bar(x, np.where(np.isinf(y), np.nan, y), color="C2", yerr=0.1)
ax.set_xlabel("Index")
fig.savefig("nan_inf.pgf")
