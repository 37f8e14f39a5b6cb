"""With no font chosen in the script, figure text uses the manuscript's body
font (Times), ticks included."""

# preamble: \usepackage[T1]{fontenc}
# preamble: \usepackage{mathptmx}
# expect: Offset
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(np.arange(-4, 5), rng.normal(size=9))
ax.set_xlabel("Offset $x = 12$ in 12 trials")
fig.savefig("font_family.pgf")
