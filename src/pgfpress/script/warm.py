"""The fork server imports this last. It does once what each script's process would do alike."""

import contextlib
import gc
import importlib
import sys

from pgfpress.backend import canvas
from pgfpress.project.venue import built_in_journals
from pgfpress.script import execute
from pgfpress.tex import prelude
from pgfpress.tracking import places

gc.freeze()
gc.enable()
canvas.adapt_matplotlib()
built_in_journals()
prelude.for_measuring()
execute.overridden_defaults()
if "pyarrow" in sys.modules:  # it imports this when it first makes a column of text
    with contextlib.suppress(ImportError):
        importlib.import_module("pyarrow.vendored.version")
places.settle_modules()
