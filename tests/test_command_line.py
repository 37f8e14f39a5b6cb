"""Most tests run commands in their own process. These show that a real process does the same."""

import re

import pytest

from support import Paper

COMMANDS = [
    (["--help"], 0),
    (["status", "--no-such-flag"], 2),
    (["status"], 1),
    (["build"], 0),
    (["build", "nosuchfigure"], 1),
]


@pytest.mark.parametrize(("words", "code"), COMMANDS, ids=str)
def test_a_command_says_the_same_in_its_own_process(tmp_path, words, code):
    said = []
    for own_process in (False, True):
        paper = Paper(tmp_path / str(own_process))
        paper.manuscript("a")
        paper.plot("a")
        output = paper.run(*words, code=code, own_process=own_process)
        said.append(re.sub(r"[\d.]+ s\b", "", output))
    assert said[0]
    assert said[0] == said[1]
