"""A lone dollar sign, bare or escaped the way matplotlib documents, prints as
a dollar sign."""

# expect: Price in $ per kg
# expect: From $5 to $9
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum())
ax.set_xlabel("Price in $ per kg")
ax.set_title(r"From \$5 to \$9")
fig.savefig("char_dollar.pgf")
