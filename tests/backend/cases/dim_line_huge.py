"""A line with markers that shoots to 1e40 compiles and is cut at the frame."""

# expect: Step
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
y = rng.random(12)
y[6] = 1e40
ax.plot(y, "o-")
ax.set(ylim=(0, 1.2), xlabel="Step")
fig.savefig("dim_line_huge.pgf")
