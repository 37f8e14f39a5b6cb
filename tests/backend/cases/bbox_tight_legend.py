"""With tight cropping, a legend outside the axes is kept whole."""

# expect: Upstream
# expect: Downstream
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), gridspec_kw={"right": 0.75})
plt.rcParams["savefig.bbox"] = "tight"
for name in ["Upstream", "Downstream"]:
    ax.plot(rng.random(12), label=name)
ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
fig.savefig("bbox_tight_legend.pgf")
