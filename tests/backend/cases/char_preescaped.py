"""Labels that the author has already escaped for LaTeX print each symbol once,
with no backslash."""

# expect: Q&A share (%) of run#2
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum())
ax.set_xlabel(r"Q\&A share (\%) of run\#2")
fig.savefig("char_preescaped.pgf")
