"""A plot, and a number for the text. The manuscript sets the width and the font."""

import matplotlib.pyplot as plt
import numpy as np

import pgfpress

rows = pgfpress.bundle("growth").table("hours", "density").sort_values("hours")
rate, start = np.polyfit(rows["hours"], np.log(rows["density"]), 1)
pgfpress.value("doubling_time", np.log(2) / rate, ".1f")

figure, axes = plt.subplots(figsize=(3.2, 2.4), layout="constrained")
axes.plot(rows["hours"], rows["density"], "o", markersize=4, label="measured")
axes.plot(rows["hours"], np.exp(start + rate * rows["hours"]), label=r"fit, $\rho_0 e^{rt}$")
axes.set(xlabel="Time $t$ (h)", ylabel=r"Density $\rho$ (cells per nl)")
axes.legend(frameon=False)
figure.savefig("growth.pgf", metadata={"Description": "Density rises exponentially with time."})
