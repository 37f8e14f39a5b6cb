import pytest

from support import Paper


@pytest.fixture
def paper(tmp_path):
    """An empty project in a temporary folder. See `support.Paper`."""
    return Paper(tmp_path / "paper")
