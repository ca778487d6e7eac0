"""The file of `--report`."""

import json
import os

from scrapeflow.core.report import Report
from scrapeflow.sources.overlap import WrittenFile

_START = b'{\n  "status": '


class ReportFile:
    """With no path, it does nothing."""

    def __init__(self, path: str | None) -> None:
        self._path = path
        self._is_stream = bool(path and _is_stream(path))
        self.written = [WrittenFile(path, "the report")] if path else []
        self._is_free = False
        """The run is known to have no other use for the file."""

    def begin(self) -> None:
        """Fails now rather than after the commit, and a killed run leaves no older run's success."""
        self._is_free = True
        if not self._is_stream:
            self.save(Report(error="the run has not finished"))

    def save(self, report: Report) -> None:
        if not (path := self._path):
            return
        from scrapeflow.writers.file import writing
        from scrapeflow.writers.staged_file import replace_content

        content = json.dumps(report.as_json(), indent=2).encode() + b"\n"
        with writing(path):
            if self._is_stream:
                with open(path, "ab") as stream:
                    stream.write(content)
            elif self._is_free or _holds_no_data(path):
                replace_content(path, content)


def _is_stream(path: str) -> bool:
    return path.startswith(("/dev/std", "/dev/fd/")) or (
        os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
    )


def _holds_no_data(path: str) -> bool:
    """A faulty config can't say which files it uses, so only an earlier report is safe to overwrite."""
    try:
        with open(path, "rb") as file:
            content = file.read(1 << 20)
    except FileNotFoundError:
        return True
    return not content or (content.startswith(_START) and b'\n  "rejects_by_code": ' in content)
