"""Imported once by the fork server, so that each script's process starts with the work done."""

import gc

import matplotlib.pyplot  # noqa: F401

import pgfpress.script.panels
import pgfpress.script.publish
import pgfpress.script.worker  # noqa: F401

# A collection in a child would otherwise touch, and so copy, every page that it inherited.
gc.freeze()
