"""The checkpoints of a sync serve only to finish that same sync, since it has to meet every key.

While one is unfinished, the ledger has `sync:JOB` → a digest of the config and the inputs.
"""

import hashlib
import os
from collections.abc import Iterable, Sequence

from scrapeflow.checkpoint.entries import Entry
from scrapeflow.checkpoint.job import JobIdentity
from scrapeflow.core.writer import Writer


def sync_key(job: JobIdentity) -> str:
    return f"sync:{job.id}"


class SyncLedger:
    """`inputs` are the run's files, and all else that it was given, such as URLs."""

    def __init__(self, job: JobIdentity, writers: Sequence[Writer], inputs: Iterable[str]) -> None:
        self._job = job
        self._writers = writers
        versions = sorted((name, _version(name)) for name in set(inputs))
        self._digest = hashlib.sha256(ascii([job.config, versions]).encode()).hexdigest()
        self.keys = {sync_key(job)}
        """Of the ledger's entries that go when the sync ends."""

    def begin(
        self, unfinished: str | None, entries: list[Entry]
    ) -> tuple[list[Entry], dict[str, str | None]]:
        """The job's entries that still count, and the changes to the ledger."""
        own = [entry for entry in entries if entry.job == self._job.id]
        self.keys.update(entry.stored_as for entry in own)
        job = self._job.id
        if unfinished == self._digest and all(writer.resume_sync(job) for writer in self._writers):
            # The run that ends the sync has to see an empty input for itself.
            return [entry for entry in own if entry.has_records or entry.is_page], {}
        for writer in self._writers:
            writer.begin_sync(job)
        return [], {**dict.fromkeys(self.keys), sync_key(self._job): self._digest}


def _version(name: str) -> tuple[int, ...]:
    if not os.path.isfile(name):
        return ()
    status = os.stat(name)
    return status.st_size, status.st_mtime_ns
