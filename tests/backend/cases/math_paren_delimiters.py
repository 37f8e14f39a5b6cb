"""Math in LaTeX's backslash-parenthesis delimiters gets real subscripts and
superscripts."""

# expect: Energy
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum())
ax.set_xlabel(r"Energy \(E_k^2\)")
fig.savefig("math_paren_delimiters.pgf")
