"""Twins are the records of one document that share a key; `$occurrence` numbers them in order.

Where a document has more twins than the table, that order doesn't tell which are stored: the new one may
stand first, because it was rejected last time or has been added since. Their other fields tell.
"""

import pickle
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import itemgetter

from scrapeflow.writers.sql.batch_rows import BatchRows, Records
from scrapeflow.writers.sql.databases.portable import Database
from scrapeflow.writers.sql.databases.transaction import Refusal
from scrapeflow.writers.sql.encoding import EncodedBatch
from scrapeflow.writers.sql.merging import Content, Stages

StandIns = list[tuple[BatchRows, dict[int, int]]]
"""Earlier batches, with the record of the present one that each of some records stands in for."""
Groups = dict[bytes, list[int]]
"""Records by their key."""


@dataclass(slots=True, eq=False)
class _Twin:
    batch: bytes | None
    """The pickled encoded of an earlier batch; None for the present one."""
    record: int
    number: int
    content: Content = ()
    stored: Content = ()
    """Of the row that has this number, if there is one."""


class Twins:
    def __init__(self, database: Database, stages: Stages) -> None:
        self._database = database
        self._root = database.root
        self._stages = stages
        self._document: int | None = None
        self._passed_over: dict[bytes, list[_Twin]] = {}
        """The records of that document, in earlier batches, that were taken for stored ones."""

    def stretches(
        self, encoded: EncodedBatch, numbers: Sequence[int], records: Records
    ) -> Iterator[tuple[Records, Groups]]:
        """The records with their twins, cut where these must meet the rows of an earlier document."""
        keys, documents = encoded.key_lines(), encoded.document_of_each()
        start, end, groups, highest = 0, 0, Groups(), dict[bytes, int]()
        for _, members in groupby(records if any(numbers) else (), documents.__getitem__):
            own = list(members)
            grown = {keys[record] for record in own if numbers[record] > highest.get(keys[record], 0)}
            if any(key in highest for key in grown):
                yield records[start:end], groups
                start, groups, highest = end, {}, {}
            for record in own:
                if (key := keys[record]) in grown:
                    groups.setdefault(key, []).append(record)
                highest[key] = max(highest.get(key, 0), numbers[record])
            end += len(own)
        yield records[start:], groups

    def renumber(self, encoded: EncodedBatch, numbers: list[int], groups: Groups) -> StandIns:
        """Give the numbers of stored rows to the twins most like them, and the free ones to the rest.

        Returns the twins of earlier batches that are new after all.
        """
        batch, free = BatchRows(self._root, encoded, numbers), set[int]()
        self._staging(
            lambda part: free.update(self._stages.new_among(batch, part)),
            sorted(record for members in groups.values() for record in members),
        )
        documents, unsettled = encoded.document_of_each(), []
        for key, members in groups.items():
            earlier = self._passed_over.get(key, []) if documents[members[0]] == self._document else []
            if not free.isdisjoint(members) and (earlier or not free.issuperset(members)):
                unsettled.append((earlier, [_Twin(None, record, numbers[record]) for record in members]))
        self._read(encoded, (twin for earlier, own in unsettled for twin in earlier + own))
        stand_ins: dict[_Twin, int] = {}
        for earlier, own in unsettled:
            new, identical = _match([twin for twin in earlier + own if twin.content])
            spare = (twin.record for twin in own if twin.content and not twin.stored and twin not in new)
            stand_ins.update(zip((twin for twin in earlier if twin in new), spare, strict=False))
            earlier[:] = [twin for twin in earlier if twin not in new and twin not in identical]
            for twin in own:
                numbers[twin.record] = twin.number
        return [
            (batch, {twin.record: stand_ins[twin] for twin in twins})
            for batch, twins in self._deliveries(encoded, stand_ins)
        ]

    def remember(self, encoded: EncodedBatch, numbers: Sequence[int], passed_over: Iterable[int]) -> None:
        """The last document of a batch may go on in the next."""
        document, count = encoded.documents[-1]
        if document != self._document:
            self._document, self._passed_over = document, {}
        if records := sorted(record for record in passed_over if record >= encoded.count - count):
            keys, batch = encoded.key_lines(), pickle.dumps(encoded)
            for record in records:
                self._passed_over.setdefault(keys[record], []).append(_Twin(batch, record, numbers[record]))

    def _deliveries(
        self, encoded: EncodedBatch, twins: Iterable[_Twin]
    ) -> Iterator[tuple[BatchRows, list[_Twin]]]:
        batches = defaultdict(list)
        for twin in twins:
            batches[twin.batch].append(twin)
        for batch, members in batches.items():
            own: EncodedBatch = pickle.loads(batch) if batch else encoded
            numbers = [0] * own.count
            for twin in members:
                numbers[twin.record] = twin.number
            yield BatchRows(self._root, own, numbers), members

    def _read(self, encoded: EncodedBatch, twins: Iterable[_Twin]) -> None:
        """Both sides come from the database, so that equal values look alike."""

        def read(batch: BatchRows, by_record: dict[int, _Twin], part: Records) -> None:
            for record, *contents in zip(part, *self._stages.contents(batch, part), strict=True):
                by_record[record].content, by_record[record].stored = contents

        for batch, members in self._deliveries(encoded, twins):
            by_record = {twin.record: twin for twin in members}
            self._staging(partial(read, batch, by_record), sorted(by_record))

    def _staging(self, action: Callable[[Records], None], records: Records) -> None:
        """Pass over the records that the database refuses; storing them will say why."""
        self._stages.empty()
        if isinstance(self._database.attempt(partial(action, records)), Refusal) and len(records) > 1:
            self._staging(action, records[: len(records) // 2])
            self._staging(action, records[len(records) // 2 :])


def _match(twins: list[_Twin]) -> tuple[set[_Twin], set[_Twin]]:
    """Deal out their numbers anew. Returns the twins that are new, and those that are stored as they are."""
    rows = [(twin.stored, twin.number) for twin in twins if twin.stored]
    free = [twin.number for twin in twins if not twin.stored]

    def agreement(column: int) -> int:
        values = Counter(twin.content[column] for twin in twins)
        return (values & Counter(content[column] for content, _ in rows)).total()

    # A column such as $now or $source differs in every row, so it is the first to be left out.
    columns = sorted(range(len(twins[0].content) if rows else 0), key=agreement, reverse=True)
    identical = set()
    while rows:
        likeness = itemgetter(*columns) if columns else lambda content: None
        waiting = defaultdict[object, deque[tuple[Content, int]]](deque)
        for row in rows:
            waiting[likeness(row[0])].append(row)
        unmatched = []
        for twin in twins:
            if alike := waiting.get(likeness(twin.content)):
                content, twin.number = alike.popleft()
                if content == twin.content:
                    identical.add(twin)
            else:
                unmatched.append(twin)
        twins, rows, columns = unmatched, [row for alike in waiting.values() for row in alike], columns[:-1]
    for twin, number in zip(twins, free, strict=True):
        twin.number = number
    return set(twins), identical
