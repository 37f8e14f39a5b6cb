"""`pgfpress.preview`: a figure of a notebook or a prompt, as it will look in the paper.

The figure is pickled with cloudpickle, which takes the notebook's own functions and classes along.
`__main__` draws that copy in another process and typesets it alone, so that the user's figure and
matplotlib's settings stay as they are.
"""

from __future__ import annotations

import os
import pickle
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from pgfpress import files
from pgfpress.api.inputs import current_project
from pgfpress.errors import PressError
from pgfpress.script import copies
from pgfpress.tex import process

REQUEST, REPLY = "request.pickle", "reply.pickle"
_SCREEN_PPI = 144  # half as large again as in print, which is about how papers are read on screen


@dataclass(frozen=True)
class PreviewRequest:
    root: Path
    name: str | None
    copy: bytes  # of the figure; it is unpickled only once the backend is in place


@dataclass(frozen=True, repr=False)
class Preview:
    path: Path  # a PNG in the system's temporary folder
    width: float  # inches

    def __repr__(self) -> str:
        return f"<preview, {self.width * 25.4:.1f} mm wide: {self.path}>"

    def _repr_png_(self) -> tuple[bytes, dict[str, Any]]:
        return self.path.read_bytes(), {"width": round(self.width * _SCREEN_PPI)}


def preview(figure: Figure, name: str | None = None) -> Preview:
    """Show a figure at the width and in the fonts of the place where the paper inputs `name`.

    The figure, matplotlib's settings and the project's files all stay as they are.

    Parameters
    ----------
    figure : Figure
        The figure, as it would be given to savefig.
    name : str, optional
        The name under which the manuscript inputs it. The default is the paper's first plot.

    Returns
    -------
    Preview
        A picture, which a notebook displays. Its `path` is a PNG, and its `width` is in inches.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import pgfpress
    >>> figure, axes = plt.subplots()
    >>> pgfpress.preview(figure, "growth").path.suffix
    '.png'
    """
    if not isinstance(figure, Figure):
        remedy = "Pass plt.gcf(), or the `.figure` of your axes."
        raise PressError(f"preview takes a Figure, not {type(figure).__name__}", remedy)
    project = current_project()
    try:
        request = PreviewRequest(project.root, name, copies.dump_with_code(figure, {}))
    except Exception as error:  # each object that cannot be pickled raises what it likes
        raise _refusal(str(error)) from error
    with files.scratch() as folder:
        files.write(folder / REQUEST, pickle.dumps(request))
        command = [sys.executable, "-P", "-m", __name__, str(folder)]
        path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)
        env = {"PYTHONPATH": path, "MPLBACKEND": "agg"}
        done = process.run(command, cwd=Path.cwd(), env=env, timeout=project.timeout)
        if done.code:
            raise _refusal(done.output.strip().rpartition("\n")[2])
        answer: tuple[bytes, float] | PressError = pickle.loads((folder / REPLY).read_bytes())
    if isinstance(answer, PressError):
        raise answer
    shown = Preview(Path(tempfile.mkdtemp(prefix="pgfpress-")) / "preview.png", answer[1])
    files.write(shown.path, answer[0])
    _open_at_a_prompt(shown.path)
    return shown


def _refusal(reason: str) -> PressError:
    remedy = "Save it from a script, and run `pgfpress build` and `pgfpress proof`."
    return PressError(f"this figure cannot be previewed: {reason}", remedy)


def _open_at_a_prompt(path: Path) -> None:
    has_screen = sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
    if hasattr(sys, "ps1") and "ipykernel" not in sys.modules and has_screen:
        from PIL import Image

        with Image.open(path) as image:
            image.show()
