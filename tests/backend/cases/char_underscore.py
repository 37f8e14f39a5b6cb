"""Underscores in plain text (column names) print as underscores, while the one
inside math is still a subscript."""

# expect: val_loss_mean
# expect: step_index
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum(), label="val_loss_mean")
ax.set_xlabel("step_index")
ax.set_ylabel("$L_2$ norm")
ax.legend()
fig.savefig("char_underscore.pgf")
