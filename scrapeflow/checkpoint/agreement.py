"""Each output keeps a whole ledger of its own, so that one that was added or deleted since is noticed."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from scrapeflow.checkpoint.entries import read_entries
from scrapeflow.checkpoint.job import identify
from scrapeflow.config.model import Config
from scrapeflow.core.errors import RunError


class OutputLedger(NamedTuple):
    name: str
    entries: Mapping[str, str]
    merges_repeats: bool


def agreed_ledger(config: Config, ledgers: Sequence[OutputLedger]) -> dict[str, str]:
    """All their entries, but for the inputs and pages of this job that some output lacks.

    Those are read again, so RunError is raised if an output would then hold their records twice.
    """
    merged = {key: value for ledger in ledgers for key, value in ledger.entries.items()}
    job = identify(config, merged)
    for entry in list(read_entries(merged)):
        if entry.job not in ("", job.id) and entry.config != job.config:
            continue
        key = entry.stored_as
        if behind := [ledger for ledger in ledgers if ledger.entries.get(key) != merged[key]]:
            for ahead in ledgers:
                if key in ahead.entries and not ahead.merges_repeats:
                    other = next(ledger for ledger in (*behind, *ledgers) if ledger is not ahead)
                    raise RunError(
                        f"the checkpoints of {ahead.name} and {other.name} differ, as when an output was "
                        "added or deleted since; delete all the outputs to start afresh, or run each alone "
                        "until it has caught up"
                    )
            del merged[key]
    return merged
