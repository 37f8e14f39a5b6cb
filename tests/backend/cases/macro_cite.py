"""A citation in a legend resolves against the manuscript, and the frame fits
the resolved text."""

# preamble: \AtEndDocument{\begin{thebibliography}{9}
# preamble: \bibitem[Baseline2020]{base} A report.\end{thebibliography}}
# expect: Fit [Baseline2020]
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum(), label=r"Fit \cite{base}")
ax.legend(loc="upper left", edgecolor="red")
fig.savefig("macro_cite.pgf")
