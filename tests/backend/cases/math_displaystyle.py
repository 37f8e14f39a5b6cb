"""Fractions and sums are measured in the style they are typeset in, so the
legend frame fits its text."""

# expect: mean
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum(), label=r"mean $\frac{1}{n}\sum_{i=1}^{n} a_i \sum_{j=1}^{m} b_j$")
ax.legend(loc="upper left", edgecolor="red")
fig.savefig("math_displaystyle.pgf")
