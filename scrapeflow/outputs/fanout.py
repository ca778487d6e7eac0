"""One writer that stands for several, and gives them all the same records."""

import pickle
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from scrapeflow.core.batch import Batch
from scrapeflow.core.errors import BadValue, RunError, StdoutClosed
from scrapeflow.core.writer import Encoder, Refusals, Writer


class _Encoded(NamedTuple):
    parts: list[Any]
    """For each writer; None for one that has nothing to see."""
    pickled_batch: bytes | None
    """For encoding it again without some records, which is too rare to unpickle every batch for."""


@dataclass(frozen=True)
class _AllEncoders:
    """If one of them refuses a record, the worker leaves it out for all."""

    encoders: list[Encoder]
    see_dropped: list[bool]
    keeps_batch: bool

    def __call__(self, batch: Batch) -> _Encoded:
        # Objects of a user's class may not pickle.
        kept = pickle.dumps(replace(batch, objects=None), -1) if self.keeps_batch else None
        return _Encoded([self.part(number, batch) for number in range(len(self.encoders))], kept)

    def part(self, number: int, batch: Batch) -> Any:
        is_wanted = len(batch) or (batch.dropped and self.see_dropped[number])
        return self.encoders[number](batch) if is_wanted else None


class Fanout(Writer):
    """It only encodes and writes. Those that may refuse a record go first, and the others don't get it.

    With `sees_all_records`, batches also hold records that an earlier run stored; see `Writer.recount`.
    """

    def __init__(self, writers: Sequence[Writer], *, sees_all_records: bool) -> None:
        super().__init__(None, writers[0].job)
        self._writers = sorted(writers, key=lambda writer: not writer.may_refuse)
        self._sees_all_records = sees_all_records
        self._stored_before: Collection[int] = ()
        self._closed: list[Writer] = []

    @property
    def sees_all_records(self) -> bool:
        return self._sees_all_records

    def recount(self, positions: Collection[int]) -> None:
        self._stored_before = positions

    def encoder(self) -> Encoder:
        job, writers = self.job, self._writers
        self._encode = _AllEncoders(
            [writer.encoder() for writer in writers],
            [writer.sees_all_records for writer in writers],
            (job.has_rejects and writers[0].may_refuse) or (job.checkpoint and self._sees_all_records),
        )
        return self._encode

    def write(self, encoded: _Encoded, /) -> Refusals:
        refused = self._write(0, encoded, {})
        self.records_skipped = self._writers[0].records_skipped
        # With no rejects file, a refusal ends the run.
        for number in range(1, len(self._writers)) if self.job.has_rejects or not refused else ():
            if late := self._write(number, encoded, refused):
                fault = late[min(late)]
                if refused or self.job.has_rejects:
                    raise RunError(
                        "one output has taken a record that a later one refuses, so nothing can be committed "
                        f"for it; name the stricter output first: {fault}"
                    )
                return late
        self._stored_before = ()
        return refused

    def _write(self, number: int, encoded: _Encoded, refused: Refusals) -> dict[int, BadValue]:
        """The positions of refusals, given and returned, are those in the whole batch."""
        writer, part, stored = self._writers[number], encoded.parts[number], self._stored_before
        positions: Sequence[int] | None = None
        if refused or (stored and not writer.sees_all_records):
            if encoded.pickled_batch is None:
                raise RunError(f"{type(self._writers[0]).__name__} must set may_refuse, since it does")
            batch: Batch = pickle.loads(encoded.pickled_batch)
            left_out = {*refused, *(() if writer.sees_all_records else stored)}
            positions = [position for position in range(len(batch)) if position not in left_out]
            part = self._encode.part(number, batch.rejecting(refused, kept=positions))
            stored = {new for new, old in enumerate(positions) if old in stored}
        if part is None or writer in self._closed:
            return {}
        if stored:
            writer.recount(stored)
        try:
            refusals = writer.write(part) or {}
        except (StdoutClosed, BrokenPipeError):
            if not writer.to_stdout:
                raise
            # Its reader has had enough, but the other outputs still want all the records.
            self._closed.append(writer)
            return {}
        return {positions[at] if positions else at: fault for at, fault in refusals.items()}
