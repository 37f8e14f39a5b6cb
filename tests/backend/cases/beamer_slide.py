"""On a tinted beamer slide the figure compiles, uses the slide's sans font,
and its percent sign and math survive."""

# documentclass: beamer
# preamble: \setbeamercolor{background canvas}{bg=yellow!20}
# expect: Load 80% at
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum())
ax.set_xlabel("Load 80% at $t^2$")
fig.patch.set_alpha(0)
fig.savefig("beamer_slide.pgf")
