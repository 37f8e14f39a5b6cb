"""quick.txt lists what `make quick` runs. These tests keep it in step with the suite."""

from pathlib import Path

TESTS = Path(__file__).parent
LISTED = [TESTS.parent / line for line in (TESTS / "quick.txt").read_text().splitlines()]
TOO_SLOW = {"corpus"}  # its one paper takes minutes to build


def test_each_entry_exists():
    assert [path for path in LISTED if not path.exists()] == []


def test_each_folder_of_tests_has_an_entry():
    folders = {path.parent.name for path in TESTS.glob("*/test_*.py")}
    with_entry = {path.relative_to(TESTS).parts[0] for path in LISTED}
    assert folders - with_entry - TOO_SLOW == set()
