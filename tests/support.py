"""A throw-away paper that tests build with the real command line and real TeX."""

import ctypes
import os
import subprocess
import sys
import textwrap
import unicodedata
from collections import namedtuple
from pathlib import Path

import numpy as np
import pypdfium2
from pypdfium2 import raw

import in_process
from pgfpress.project import load_project
from pgfpress.tex.typeset import typeset

HEAD = "import matplotlib.pyplot as plt\nimport numpy as np\nimport pgfpress\n"
AXES = 'fig, ax = plt.subplots(figsize=(3.3, 2.4), layout="constrained")\n'
Glyph = namedtuple("Glyph", "text x y size font")


class Paper:
    def __init__(self, root):
        self.root = Path(root)
        (self.root / "figsrc").mkdir(parents=True, exist_ok=True)
        self.figs = self.root / "tex" / "figs"

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else textwrap.dedent(content).encode()
        path.write_bytes(data)
        return path

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def manuscript(self, *figures, body="", preamble="", documentclass="{article}", width="3.3in"):
        """Write tex/main.tex: `body`, then each named figure in a minipage on a page of its own."""
        slots = "".join(
            f"\\noindent\\begin{{minipage}}{{{width}}}\\input{{figs/{name}.pgf}}\\end{{minipage}}"
            "\\newpage\n"
            for name in figures
        )
        self.write(
            "tex/main.tex",
            f"\\documentclass{documentclass}\n\\usepackage{{pgf}}\n{preamble}\n"
            f"\\pagestyle{{empty}}\n\\begin{{document}}\n{body}\n{slots}\\end{{document}}\n",
        )

    def script(self, name, code):
        """Write figsrc/NAME.py, with plt, np and pgfpress imported."""
        return self.write(f"figsrc/{name}.py", HEAD + textwrap.dedent(code))

    def plot(self, name, code="ax.plot([1, 3, 2])"):
        """A script in which `code` draws on `fig` and `ax`, saved as NAME."""
        return self.script(name, f"{AXES}{textwrap.dedent(code)}\nfig.savefig('{name}.pgf')\n")

    def start(self, *args, env=None, cwd=None, **options):
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "pgfpress", *map(str, args)],
            cwd=cwd or self.root,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def run(self, *args, code=0, may_fail=False, own_process=False, cwd=None, **options):
        """Run `pgfpress ARGS`, require this exit code, and return all that it printed.

        Most commands run in this process, which saves their imports. Pass `own_process` to test
        what only a new process shows. `env` and the other options of `start` imply it.
        """
        words = [str(word) for word in args]
        if own_process or options or not in_process.can_run(words):
            process = self.start(*words, cwd=cwd, **options)
            output, _ = process.communicate(timeout=600)
            ended_with = process.returncode
        else:
            ended_with, output = in_process.run(words, cwd or self.root)
        assert ended_with == code, output
        assert "Traceback" not in output, output
        assert may_fail or "fitting failed" not in output, output
        return output

    @property
    def project(self):
        return load_project(self.root)

    def typeset(self, document=0):
        chosen = self.project.documents[document]
        done = typeset(chosen.main, chosen.engine, self.root / "build" / f"test-{chosen.name}")
        return Pdf(done.pdf, done.log)


class Pdf:
    def __init__(self, path, log=""):
        self.path, self.log = path, log

    @property
    def pages(self):
        return len(pypdfium2.PdfDocument(self.path))

    def text(self, page=None):
        """What poppler reads, as `squeezed` gives it. Pages count from 0."""
        pages = [] if page is None else ["-f", str(page + 1), "-l", str(page + 1)]
        command = ["pdftotext", "-raw", *pages, self.path, "-"]
        return squeezed(subprocess.check_output(command, text=True))

    def fonts(self):
        """The lines of pdffonts."""
        return subprocess.check_output(["pdffonts", self.path], text=True).splitlines()[2:]

    def pixels(self, page=0, ppi=100):
        document = pypdfium2.PdfDocument(self.path)
        return np.array(document[page].render(scale=ppi / 72).to_pil().convert("RGB"))

    def glyphs(self, page=0):
        """Each character with its origin and size in bp, and its font."""
        text = pypdfium2.PdfDocument(self.path)[page].get_textpage()
        found = []
        for index in range(text.count_chars()):
            x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
            name = ctypes.create_string_buffer(200)
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            raw.FPDFText_GetMatrix(text, index, matrix)
            raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
            size = raw.FPDFText_GetFontSize(text, index) * np.hypot(matrix.a, matrix.b)
            if (character := chr(raw.FPDFText_GetUnicode(text, index))).strip():
                found.append(Glyph(character, x.value, y.value, size, name.value.decode()))
        return found

    def links(self, page=0):
        """Each link's address, left, bottom, right and top."""
        document = pypdfium2.PdfDocument(self.path)
        sheet = document[page]
        position, link, found = ctypes.c_int(0), raw.FPDF_LINK(), []
        while raw.FPDFLink_Enumerate(sheet, position, ctypes.byref(link)):
            box, url = raw.FS_RECTF(), ctypes.create_string_buffer(500)
            raw.FPDFLink_GetAnnotRect(link, box)
            raw.FPDFAction_GetURIPath(document, raw.FPDFLink_GetAction(link), url, len(url))
            found.append((url.value.decode(), box.left, box.bottom, box.right, box.top))
        return found


def squeezed(text):
    return "".join(unicodedata.normalize("NFKC", text).split())
