import contextlib
import os
import shutil
import subprocess

import pytest

from in_process import as_the_command
from pgfpress.build.builder import Builder
from pgfpress.build.plan import Plan
from pgfpress.tex.values import read_values
from support import Paper

GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "test@example.org" for who in ("AUTHOR", "COMMITTER")},
}


class Report:
    """Collects what a build says."""

    def __init__(self):
        self.ran, self.lines = [], []

    def planned(self, count):
        pass

    def started(self, stale):
        self.ran.append(stale.script)

    def finished(self, stale, written, seconds):
        pass

    def note(self, text):
        self.lines.append(str(text))

    warning = error = note

    @property
    def said(self):
        return "\n".join(self.lines)


class Checkout(Paper):
    """A paper that is built in this process, so that the libraries are imported only once."""

    def build(self, *names, ok=True, force=False):
        report = Report()
        with as_the_command(), contextlib.closing(Builder(self.project, report, 1)) as builder:
            done = builder.build(names, force=force)
        assert ok is None or done == ok, report.said
        assert "fitting failed" not in report.said, report.said
        return report

    def stale(self):
        return [str(entry) for entry in Plan(self.project).stale()]

    def values(self):
        found = read_values((self.figs / "values.tex").read_text())
        return {name: value.text for name, value in found.items()}

    def git(self, *words, check=True):
        done = subprocess.run(
            ["git", *map(str, words)], cwd=self.root, env=os.environ | GIT, capture_output=True
        )
        assert not check or not done.returncode, done.stdout + done.stderr
        return done.stdout.decode()

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change")

    def clone(self, folder, *options):
        self.git("clone", "-q", *options, self.root, folder)
        return Checkout(folder)

    def copy(self, folder):
        return Checkout(shutil.copytree(self.root, folder, symlinks=True))


@pytest.fixture(scope="session")
def checkout():
    return Checkout


@pytest.fixture
def report():
    return Report()
