"""Finding a bundle, its table, its files and its settings."""

import os
import re

import pandas as pd
import pytest

from pgfpress.data.bundle import Bundle, open_bundle
from pgfpress.errors import PressError


def bundle(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return Bundle(folder)


def test_a_missing_bundle_or_file_suggests_the_nearest(tmp_path):
    (tmp_path / "llm_merge").mkdir()
    (tmp_path / "llm_merge" / "montage.png").touch()
    found = open_bundle(tmp_path, "llm_merge")
    assert found.file("montage.png") == tmp_path / "llm_merge" / "montage.png"
    with pytest.raises(PressError, match=r"Did you mean 'montage\.png'"):
        found.file("montage.jpg")
    with pytest.raises(PressError, match="no bundle 'llm_merged'\n  Did you mean 'llm_merge'"):
        open_bundle(tmp_path, "llm_merged")
    with pytest.raises(PressError, match="no bundle 'E2'"):
        open_bundle(tmp_path / "absent", "E2")


@pytest.mark.parametrize(
    "others", [[], ["summary.csv", "other.parquet"], ["~$results.xlsx", "._results.csv"]]
)
@pytest.mark.parametrize("name", ["results.csv", "Results.CSV"])
def test_results_wins_over_other_tables(tmp_path, name, others):
    found = bundle(tmp_path, {name: "x\n1\n"} | dict.fromkeys(others, "x\n2\n"))
    assert found.table("x")["x"].tolist() == [1]


def test_the_only_table_is_used_and_two_are_an_error(tmp_path):
    with pytest.raises(PressError, match="holds no table"):
        bundle(tmp_path, {"notes.txt": ""}).table()
    assert bundle(tmp_path, {"run 7.tsv": "x\n1\n"}).table()["x"].tolist() == [1]
    with pytest.raises(PressError, match=r"more than one table: a\.csv, run 7\.tsv"):
        bundle(tmp_path, {"a.csv": ""}).table()
    with pytest.raises(PressError, match=r"more than one table: results\.csv, results\.tsv"):
        bundle(tmp_path, {"results.csv": "", "results.tsv": ""}).table()


def test_parquet_comes_first_with_a_warning(tmp_path):
    pd.DataFrame({"x": [1]}).to_parquet(tmp_path / "results.parquet")
    with pytest.warns(UserWarning, match=r"results\.csv: is not read"):
        assert bundle(tmp_path, {"results.csv": "x\n2\n"}).table("x")["x"].tolist() == [1]


def test_reading_a_bundle_lists_no_folder(tmp_path, monkeypatch):
    pd.DataFrame({"x": [1]}).to_parquet(tmp_path / "results.parquet")
    found = bundle(tmp_path, {"config.yaml": "n: 3"})
    found.table("x"), found.number("n")  # imports list folders
    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", None)
        patch.setattr(os, "scandir", None)
        assert (found.table("x")["x"].tolist(), found.number("n")) == ([1], 3)


@pytest.mark.parametrize(
    "files",
    [
        {"config.yaml": "truth: {K: 5}", "resolved_config.yaml": "truth: {K: 6}"},
        {"resolved_config.yaml": "source_config: {truth: {K: 5}}", "config.yml": "truth: {K: 6}"},
        {"config.yml": "truth.K: '5'"},
        {"config.json": '{"truth": {"K": 5}, "source_config": {"truth": {"K": 5.0}}}'},
        {"resolved_config.toml": "[run.truth]\nK = 5"},
    ],
)
def test_a_setting_is_found(tmp_path, files):
    assert bundle(tmp_path, files).number("truth.K") == 5


def test_defaults(tmp_path):
    empty = Bundle(tmp_path)
    assert (empty.setting("rows", None), empty.number("crop.top", 60)) == (None, 60)
    with pytest.raises(PressError, match="no settings file to give `n`"):
        empty.setting("n")
    found = bundle(tmp_path, {"config.yaml": "top: 0\nleft: null\nflag: false\nh_star: 1"})
    assert (found.number("top", 60), found.number("left", 68)) == (0, 68)
    assert found.setting("flag", True) is False
    with pytest.warns(UserWarning, match="has `h_star` but no `H_star`"):
        assert found.setting("H_star", None) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("run: {truth: {k: 5}}", "has no setting `truth.K`\n  Did you mean 'truth.k'?"),
        ("truth: {K: }", "`truth.K` has no value"),
        ("truth: {K: 5}\nold: {truth: {K: 6}}", "`truth.K` is 5 but `old.truth.K` is 6"),
        ("truth: {K: many}", "`truth.K` is 'many', which is not a finite number"),
        ("truth:\n  K: 1,000", "`truth.K` is '1,000', which is not"),
        ("truth: {K: .inf}", "`truth.K` is inf, which is not"),
        ("truth: {K: true}", "`truth.K` is True, which is not"),
        ("truth: {K: [5]}", "`truth.K` is [5], which is not"),
    ],
)
def test_a_bad_setting_names_file_and_key(tmp_path, text, message):
    with pytest.raises(PressError, match=rf"config\.yaml: .*{re.escape(message)}"):
        bundle(tmp_path, {"config.yaml": text}).number("truth.K")
