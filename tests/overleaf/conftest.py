import os

import pytest

from overleaf.bridge import TOKEN, Bridge
from overleaf.machine import Machine


@pytest.fixture(autouse=True)
def git_config(tmp_path, monkeypatch):
    """The only git configuration that the tests see."""
    path = tmp_path / "gitconfig"
    path.write_text("[user]\nname = Author\nemail = author@example.org\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(path))
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", os.devnull)
    monkeypatch.setenv("OVERLEAF_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return path


@pytest.fixture
def bridge(tmp_path, request):
    with Bridge(tmp_path / "overleaf", getattr(request, "param", "main")) as server:
        yield server
        server.shutdown()


@pytest.fixture
def new(tmp_path):
    """A paper that is not linked yet."""
    return Machine(tmp_path / "my paper")


@pytest.fixture
def mine(new, bridge):
    """A paper that is in step with the stand-in."""
    new.link(bridge.url).push()
    return new
