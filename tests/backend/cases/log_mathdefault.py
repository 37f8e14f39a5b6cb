"""A log axis with default ticks compiles in a manuscript that only loads pgf,
and shows powers of ten."""

# expect: Iteration
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.semilogy(10 ** rng.uniform(-3, 2, 12))
ax.set_xlabel("Iteration")
fig.savefig("log_mathdefault.pgf")
