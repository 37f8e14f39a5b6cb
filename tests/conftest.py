import pytest

import in_process
from support import Paper


def pytest_collection_finish():
    in_process.remember_environment()  # by now, the imports have set their own variables


@pytest.fixture
def paper(tmp_path):
    """An empty project in a temporary folder. See `support.Paper`."""
    return Paper(tmp_path / "paper")
