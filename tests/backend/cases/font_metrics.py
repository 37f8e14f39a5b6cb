"""Text is measured in the manuscript's wide font (Bookman), so the legend
frame holds it and nothing is cut off."""

# preamble: \usepackage[T1]{fontenc}
# preamble: \usepackage{bookman}
# expect: Measured response of the sensor
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum(), label="Measured response of the sensor")
ax.legend(loc="upper right", prop={"family": "serif"}, edgecolor="red")
fig.savefig("font_metrics.pgf")
