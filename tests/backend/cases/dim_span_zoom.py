"""A shaded band much wider than the view compiles and covers the whole width."""

# expect: Time
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.fill_between([-1e4, 1e4], 0.3, 0.6, alpha=0.4)
ax.plot(np.linspace(0, 1, 12), rng.random(12))
ax.set(xlim=(0, 1), xlabel="Time")
fig.savefig("dim_span_zoom.pgf")
