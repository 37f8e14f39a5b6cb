"""Text given a url is a clickable link in a manuscript that loads hyperref, as
with the PDF backend."""

# preamble: \usepackage{hyperref}
# expect: Data archive
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(7)
fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
ax.plot(rng.random(12).cumsum())
ax.text(1, 5, "Data archive", url="https://example.org/archive")
fig.savefig("text_url.pgf")
