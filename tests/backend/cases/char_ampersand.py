"""A bare ampersand in a label prints as an ampersand."""

# expect: R&D spending
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum())
ax.set_xlabel("R&D spending")
fig.savefig("char_ampersand.pgf")
