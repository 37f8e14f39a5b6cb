"""The exact tier: population-genetic simulators that need only NumPy and pandas."""
