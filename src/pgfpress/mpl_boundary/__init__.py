"""All that pgfpress does to matplotlib beyond its public interface.

`mpl_private` reads and sets matplotlib's private names, and `patching` replaces its functions and
methods. `required` lists every name that they depend on. It is checked before a figure is drawn,
so a release that lacks one gets an error and never a wrong figure.

`shortcuts` installs `boxes`, `copies`, `text_cache` and `tick_cache`, which give matplotlib's own
results sooner. `docstrings` shortens its import. They are used only under tested releases.
"""
