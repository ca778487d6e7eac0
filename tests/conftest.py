"""Fixtures that drive scrapeflow as its users do: through the command, in an empty folder."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from scrapeflow.cli.main import main
from scrapeflow.core import secrets

pytest_plugins = ["tests.servers", "tests.sites"]

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def data(self):
        assert self.status in (0, 3), self.err
        return json.loads(self.out)


class Shell:
    """A working directory, and the command run in it."""

    def __init__(self, folder, capture):
        self.folder = folder
        self._capture = capture

    def write(self, name, content):
        """Text is written as UTF-8, bytes as they are, anything else as JSON."""
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def lines(self, name):
        return [json.loads(line) for line in self.read(name).split("\n") if line]

    def command(self, *arguments):
        """The command's entry point, called in this process because that is quick."""
        self._capture.readouterr()
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *self._capture.readouterr())

    def run(self, config, *arguments):
        return self.command(self.write("config.json", config), *arguments)

    def start(self, *arguments, **options):
        """The command as a process of its own, for signals, pipes and races."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([sys.executable, ROOT / "import.py", *map(str, arguments)], **options)

    def process(self, *arguments, stdin=b""):
        process = self.start(*arguments, stdin=subprocess.PIPE)
        out, err = process.communicate(stdin, timeout=120)
        return Outcome(process.returncode, out.decode(), err.decode())


@pytest.fixture
def shell(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    return Shell(tmp_path, capfd)


@pytest.fixture(autouse=True)
def nothing_hidden_yet(monkeypatch):
    """Secrets stay hidden for the life of a process, and many tests share one."""
    monkeypatch.setattr(secrets, "_labels", {})
    monkeypatch.setattr(secrets, "_credential_labels", {})


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every program that the tests need, so a skip there hides a broken set-up."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr[2]}"
    return report
