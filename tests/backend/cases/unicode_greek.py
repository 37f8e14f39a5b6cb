"""Greek letters typed directly in plain text all appear."""

# expect: λ
# expect: α
# expect: σ
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum())
ax.set_xlabel("Wavelength λ, decay α, width σ")
fig.savefig("unicode_greek.pgf")
