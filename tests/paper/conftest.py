import pytest

import pgfpress


@pytest.fixture
def published(monkeypatch):
    """The values that a script publishes, for tests that call its functions outside a build."""
    values = {}

    def value(name, content, spec=""):
        values[name] = format(content, spec)

    def interval(name, estimate, low, high, spec):
        value(name, estimate, spec)
        values[f"{name}.interval"] = (low, high)

    monkeypatch.setitem(vars(pgfpress), "value", value)
    monkeypatch.setitem(vars(pgfpress), "interval", interval)
    return values
