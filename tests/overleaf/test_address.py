import pytest

from overleaf.bridge import ID, TOKEN
from pgfpress.errors import PressError
from pgfpress.overleaf.address import git_address


@pytest.mark.parametrize(
    "text",
    [
        ID,
        f" {ID.upper()}\n",
        f"https://www.overleaf.com/project/{ID}",
        f"https://de.overleaf.com/project/{ID}/detached?x=1#top",
        f"<www.overleaf.com/project/{ID}/>",
        f"https://git.overleaf.com/{ID}.git",
        f"https://me%40example.org@git.overleaf.com/{ID}",
        f"git clone https://git@git.overleaf.com/{ID} paper",
    ],
)
def test_every_spelling_of_a_project_gives_the_bridge(text, tmp_path):
    assert git_address(text, tmp_path) == f"https://git@git.overleaf.com/{ID}"


@pytest.mark.parametrize("part", ["project", "git"])
def test_self_hosted(part, tmp_path):
    address = git_address(f"https://example.org:8443/tex/{part}/{ID}", tmp_path)
    assert address == f"https://git@example.org:8443/tex/git/{ID}"


@pytest.mark.parametrize(
    "text",
    ["git@example.org:lab/paper.git", "ssh://git@example.org/p", "https://example.org/p.git"],
)
def test_other_remotes_stay_as_they_are(text, tmp_path):
    assert git_address(text, tmp_path) == text


def test_a_local_path_becomes_absolute(tmp_path):
    (tmp_path / "a b.git").mkdir()
    assert git_address("a b.git", tmp_path) == str(tmp_path.resolve() / "a b.git")


@pytest.mark.parametrize(
    "text",
    [
        TOKEN,
        f"https://git:{TOKEN}@git.overleaf.com/{ID}",
        f"git:{TOKEN}@git.overleaf.com/{ID}",
        f"https://{TOKEN}@example.org/p.git",
    ],
)
def test_a_token_is_refused_and_not_repeated(text, tmp_path):
    with pytest.raises(PressError, match="OVERLEAF_TOKEN") as caught:
        git_address(text, tmp_path)
    assert TOKEN not in str(caught.value)


@pytest.mark.parametrize(
    "text",
    ["", "--help", ID[1:], "../gone", "ext::x", "http://[", "https://www.overleaf.com/read/abcdef"],
)
def test_anything_else_says_where_the_address_is(text, tmp_path):
    with pytest.raises(PressError, match="copy the browser's address"):
        git_address(text, tmp_path)
