"""The degree, micro, plus-minus and times signs and common Western accents all
appear."""

# expect: µm
# expect: °C
# expect: ±
# expect: Névé
# expect: Größe
# expect: 3×3
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum())
ax.set_xlabel("Depth (µm) at 21 °C ± 2")
ax.set_title("Névé, Größe, 3×3")
fig.savefig("unicode_degree_micro.pgf")
