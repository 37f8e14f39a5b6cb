"""An adopted figure is fitted within its picture's height, and text that stays small is named."""

import re
import runpy
import tomllib

import matplotlib.pyplot as plt

from support import Paper

MAIN = r"""\documentclass{article}\usepackage{graphicx}\begin{document}
\begin{figure}\includegraphics[width=.65\linewidth]{bars.pdf}
\includegraphics[width=.4\linewidth,trim=0 0 0 5,clip]{cropped.pdf}\caption{Plots.}\end{figure}
\end{document}"""
SCRIPT = """
import matplotlib.pyplot as plt
for name, first in (("bars", 1), ("cropped", 7)):
    fig, ax = plt.subplots(figsize=(8, 1.9))
    ax.bar([f"Stage {n}" for n in range(8)], [first, 3, 2, 5, 4, 6, 2, 3], label="measured")
    ax.set(title="Time by stage", xlabel="Stage", ylabel="Time")
    ax.legend()
    fig.tight_layout()
    fig.savefig(name + ".pdf")
"""


def test_a_figure_is_fitted_in_its_pictures_height_and_small_text_is_named(tmp_path, monkeypatch):
    paper = Paper(tmp_path)
    paper.write("main.tex", MAIN)
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path)
        runpy.run_path(str(paper.write("plot.py", SCRIPT)))
    plt.close("all")
    said = paper.run("adopt", "--yes")
    figures = tomllib.loads((tmp_path / "pgfpress.toml").read_text())["figures"]
    assert figures == {"bars": {"height": "53.3pt"}, "cropped": {"fit": "scale"}}
    named = re.findall(r"figs/(\w+).pgf, from plot.py\n +Its smallest text is still (\S+) pt", said)
    assert dict(named)["cropped"] == "2.4"
