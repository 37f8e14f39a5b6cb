"""A caret and a tilde in plain text print as themselves; the tilde means
'about' and must not turn into a space."""

# expect: m^2
# expect: ~40 ms
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum())
ax.set_xlabel("Area in m^2")
ax.set_title("Delay ~40 ms")
fig.savefig("char_caret_tilde.pgf")
