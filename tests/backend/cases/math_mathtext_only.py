"""Commands that matplotlib's own math parser knows but LaTeX does not still
give a degree sign and an upright exponent."""

# expect: Tilt
# expect: Flux per
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum())
ax.set_xlabel(r"Tilt ($\degree$)")
ax.set_title(r"Flux per $\mathregular{m^2}$")
fig.savefig("math_mathtext_only.pgf")
