"""The columns of HTML records that could be a field, each with the evidence for it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from statistics import mean
from typing import Any

from scrapeflow.learn.discover.word_forms import common_start
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.repair.column_signs import Cells, ColumnSigns
from scrapeflow.repair.evidence import reason_of, score_of
from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.labels import label_of
from scrapeflow.repair.matching import POSSIBLE_ABOVE, PageColumn
from scrapeflow.repair.records import whole


def columns_for(field: ConfigField, before: Sequence[Any]) -> list[PageColumn]:
    """`before` has each record's earlier value, where that is known."""
    places: dict[tuple[Hashable, int], Cells] = defaultdict(lambda: defaultdict(list))
    for number, readings in enumerate(field.loose_readings if field.profile.values else ()):
        seen: Counter[Hashable] = Counter()
        for reading in readings:
            for place in field.records.places_of(number, reading.source):
                places[place, 0 if field.shape.depth else seen[place]][number].append(reading)
                seen[place] += 1
    # Places by names and by tags mostly have the same cells.
    distinct = {
        (not rank, *(id(reading) for own in cells.values() for reading in own)): cells
        for (_, rank), cells in places.items()
        if len(cells) >= len(before) * field.profile.fill_rate / 3
    }
    found = (
        _column(field, before, own, is_first=bool(key[0]))
        for key, cells in distinct.items()
        for own in filter(None, (cells, _without_lead(field, cells)))
    )
    return [column for column in found if column and column.score > POSSIBLE_ABOVE]


def _without_lead(field: ConfigField, cells: Cells) -> Cells:
    """Without the words that all its texts begin with and the earlier ones did not, such as "By"."""
    texts = [own[0].value for own in cells.values()]
    if field.shape.depth or not all(isinstance(text, str) for text in texts) or len(set(texts)) < 2:
        return {}
    lead = common_start(texts).rpartition(" ")[0]
    # Titles that begin alike name a brand or a series.
    element = whole(next(iter(cells.values()))[0].source).element
    is_title = element.closest(", ".join(["a", *HEADINGS])) is not None
    if not lead or is_title or any(str(value).startswith(lead) for value in field.profile.values):
        return {}
    return {n: [own[0]._replace(value=own[0].value[len(lead) + 1 :])] for n, own in cells.items()}


def _column(field: ConfigField, before: Sequence[Any], cells: Cells, *, is_first: bool) -> PageColumn | None:
    """None if its values are of another kind."""
    column = ColumnSigns(field, before, cells, is_first=is_first)
    if not column.is_of_kind:
        return None
    signs = column.signs()
    return PageColumn(
        column.values,
        score_of(signs, is_many=column.is_many),
        reason_of(signs),
        mean(field.records.position_of(n, own[0].source) for n, own in cells.items()),
        likeness=signs.likeness,
        is_declared=column.is_declared,
        label=label_of(column.place),
    )
