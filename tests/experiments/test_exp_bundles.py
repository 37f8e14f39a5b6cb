"""The command that writes bundles, and the bundles that the repository ships."""

import json
import subprocess
import sys

import pandas as pd
import pytest
import yaml

from experiments import bundle, registry
from experiments.__main__ import RESULTS, main


def refusal(capsys, *argv):
    with pytest.raises(SystemExit) as stop:
        main([str(word) for word in argv])
    assert stop.value.code == 2
    return capsys.readouterr().err


@pytest.mark.parametrize("name", registry.GENERATORS)
def test_a_shipped_manifest_describes_its_data(name):
    folder = RESULTS / name
    if not (folder / bundle.MANIFEST).exists():
        assert bundle.holds_other_data(folder), f"{name} is missing"
        pytest.skip("the bundle was replaced by the author's own")
    manifest = json.loads((folder / bundle.MANIFEST).read_text())
    assert manifest["sha256"] == bundle.sha256(folder / manifest["file"])
    assert manifest["generator"] == registry.GENERATORS[name]
    assert manifest["seed"] == yaml.safe_load((folder / "config.yaml").read_text())["seed"]
    assert ("stand_in" in manifest) == (name not in registry.TIERS["exact"])


def test_names_and_tiers_expand_without_repeats():
    assert len(registry.select(["all", "exact", "E2"])) == 16
    assert registry.select(["E8", "E2", "E8"]) == ["E8", "E2"]


def test_the_command_writes_the_same_bundle_twice(tmp_path):
    written = []
    for _ in range(2):
        assert main(["E8", "--out", str(tmp_path)]) == 0
        written.append({path.name: path.read_bytes() for path in (tmp_path / "E8").iterdir()})
    assert written[0] == written[1]
    assert set(written[0]) == {"results.parquet", "config.yaml", "manifest.json"}
    assert yaml.safe_load(written[0]["config.yaml"])["society"]["L"] == 24


@pytest.mark.parametrize("manifest", ["kept", "deleted", "garbled"])
def test_the_authors_own_data_is_overwritten_only_by_force(tmp_path, capsys, manifest):
    main(["E8", "--out", str(tmp_path)])
    table = tmp_path / "E8" / bundle.TABLE
    table.write_bytes(b"months of work")
    if manifest == "deleted":
        table.with_name(bundle.MANIFEST).unlink()
    elif manifest == "garbled":
        table.with_name(bundle.MANIFEST).write_text("[]")
    assert "--force" in refusal(capsys, "E8", "--out", tmp_path)
    assert table.read_bytes() == b"months of work"
    assert main(["E8", "--out", str(tmp_path), "--force"]) == 0
    assert not pd.read_parquet(table).empty


def test_an_unknown_name_stops_the_command_before_it_writes(tmp_path, capsys):
    assert "'E3'" in refusal(capsys, "E8", "E3", "--out", tmp_path)
    assert not list(tmp_path.iterdir())


def test_an_output_path_that_is_a_file_is_refused(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert "cannot write" in refusal(capsys, "E8", "--out", tmp_path / "file")


def test_a_trained_tier_without_torch_says_what_to_install(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "requirements.txt" in refusal(capsys, "language", "--out", tmp_path)


def test_the_exact_tier_imports_neither_torch_nor_the_engine():
    code = (
        "import sys; sys.modules.update(torch=None, mlxtend=None, pgfpress=None)\n"
        "from experiments.__main__ import registry\n"
        "for name in registry.select(['exact']): registry.load(name)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=RESULTS.parent, check=True)
