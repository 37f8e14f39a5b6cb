"""The functions that scripts call. `pgfpress` imports each module on first use.

A function here checks its arguments, and hands the work to a package such as `data`, `layout` or
`tables`. What it makes goes to the script's `Session`, which returns it to the build. The
docstrings are the source of docs/api.md, and the tests run their examples.
"""
