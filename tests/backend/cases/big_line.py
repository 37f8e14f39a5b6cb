"""A noisy trace of 200,000 samples compiles within seconds in TeX's default
memory."""

# expect: Sample
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.normal(size=200000), lw=0.3)
ax.set_xlabel("Sample")
fig.savefig("big_line.pgf")
