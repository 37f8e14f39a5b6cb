"""Seeded simulations and small training runs that compute the bundles in ``results/``.

Building the paper never needs this package. See ``docs/experiments.md``.
"""
