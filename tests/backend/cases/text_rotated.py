"""Tick labels turned by 90 and 45 degrees end next to their ticks whatever
their length."""

# expect: horse chestnut
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, axs = plt.subplots(1, 2, figsize=(3.3, 2.4), layout="constrained")
names = ["ash", "horse chestnut", "willow"]
for ax in axs:
    ax.bar(names, rng.uniform(1, 3, 3))
axs[0].tick_params(axis="x", rotation=90)
plt.setp(axs[1].get_xticklabels(), rotation=45, ha="right", rotation_mode="anchor")
fig.savefig("text_rotated.pgf")
