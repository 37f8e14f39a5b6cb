"""The fork server imports this, so that each script's process starts with the libraries loaded."""

import contextlib
import importlib
import os

from pgfpress.script.fork_server import LIBRARIES_VARIABLE

# A broken library must not end the server. A script that needs it imports it again, and fails then.
with contextlib.suppress(Exception):
    from pgfpress.mpl_boundary.docstrings import without_property_tables

    with without_property_tables():
        importlib.import_module("pgfpress.script.worker")
    # This patches matplotlib once for all the scripts. If its check fails, each of them says so.
    importlib.import_module("pgfpress.backend.canvas").adapt_matplotlib()

for _name in os.environ.pop(LIBRARIES_VARIABLE, "").split():
    with contextlib.suppress(Exception, SystemExit):
        importlib.import_module(_name)
