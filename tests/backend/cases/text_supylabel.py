"""The shared y label is centred on the two stacked panels."""

# expect: Shared quantity
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, axs = plt.subplots(2, 1, figsize=(3.3, 2.4), layout="constrained")
for ax in axs:
    ax.plot(rng.random(12))
fig.supylabel("Shared quantity")
fig.savefig("text_supylabel.pgf")
