"""From example pages to a config that the engine has checked."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from scrapeflow.core.builtins import READER_BY_SUFFIX
from scrapeflow.core.columns import as_lists
from scrapeflow.core.document import Document
from scrapeflow.core.encoding import charset_of
from scrapeflow.core.errors import BadValue, ConfigError, RunError, show
from scrapeflow.learn.examples import Example
from scrapeflow.learn.expectation import expectation
from scrapeflow.learn.locate.occurrences import PageText
from scrapeflow.learn.locate.value_formats import is_same
from scrapeflow.learn.page_locale import declared_locale, with_locale
from scrapeflow.learn.paths.names import FieldHints, words_of
from scrapeflow.learn.scoring.equal_examples import with_own_places
from scrapeflow.learn.scoring.field_learner import FieldLearner, LearntChain
from scrapeflow.learn.scoring.listing import find_each, holders, weight
from scrapeflow.learn.scoring.shared_places import kept_apart
from scrapeflow.learn.scoring.single_example import Item, SingleExample
from scrapeflow.learn.tables.named_columns import with_named_columns
from scrapeflow.learn.trial import Sample, Trial, plan_of, reader_named
from scrapeflow.learn.weights import RuleCost
from scrapeflow.markup.dom import Element, is_element
from scrapeflow.plan.accounting import Rejected
from scrapeflow.sources.source import suffix_of
from scrapeflow.values.text import is_empty, to_text

_UNLABELLED_PER_PAGE = 40
_LISTINGS_TRIED = 3
_FRAIL_NOTE = "no label or name marks it, so its path is frail; give more pages, or for a listing two records"

_OUTSIDE_NOTE = "its path leads out of the record, so all records get one value; give two of them as examples"


@dataclass
class LearntConfig:
    config: dict[str, Any] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    """Why each field that the config lacks could not be learnt."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Case:
    """One example record, and its place."""

    page: PageText
    sample: Sample
    record: dict[str, Any]


class _Attempt(NamedTuple):
    result: LearntConfig
    flaws: tuple[int, int]
    """The numbers of failed fields and of weak ones."""


def _items_of(cases: list[_Case]) -> list[Item]:
    """What may be the first example's item, if every page's example stands in a listing."""
    found = []
    for case in cases:
        found.append(SingleExample(case.page, case.record).items())
        if not found[-1]:
            return []
    return found[0]


def _scalars(value: Any) -> list[Any]:
    return as_lists([value])[0]


def reader_entry(name: str, document: Document, **options: Any) -> Any:
    """The config's "reader", as short as it can be."""
    # An archived page brings its own charset, and the next may have another.
    if document.encoding not in (None, charset_of(document.headers.get("content-type", ""))):
        options["encoding"] = document.encoding
    return {"type": name, **options} if options else name


def _is_of_page(chain: list[Any]) -> bool:
    """Whether it gives all of a listing's records one value."""
    return str(chain[0]).startswith("/")


def _frailty(learnt: LearntChain, *, is_listing: bool) -> str | None:
    if is_listing:
        is_one_of_many = any(isinstance(step, dict) and "nth" in step for step in learnt.chain)
        return _OUTSIDE_NOTE if _is_of_page(learnt.chain) and is_one_of_many else None
    return _FRAIL_NOTE if learnt.cost > RuleCost.FRAIL_ABOVE else None


def reject_notes(rejected: list[Rejected]) -> list[str]:
    count = len(rejected)
    return [f"a run would reject {count} record{'s' * (count > 1)}: {r.reject}" for r in rejected[:1]]


class Learner:
    def __init__(self, examples: Sequence[Example], documents: Sequence[Document]) -> None:
        self._records = [example.records for example in examples]
        self._reader = reader_named("html")
        everything = [record for records in self._records for record in records]
        self._names = list(dict.fromkeys(name for record in everything for name in record))
        self._texts = frozenset(
            to_text(v) for r in everything for value in r.values() for v in _scalars(value)
        )
        longest = max(map(len, self._texts), default=0)
        pages = list(map(self._load, documents))
        self._locale = declared_locale(pages)
        if self._locale:
            self._reader = reader_named("html", self._locale)
        self._pages = [PageText(page, longest, self._locale) for page in pages]

    def _load(self, document: Document) -> Any:
        suffix = suffix_of(document.source)
        if suffix != ".txt" and READER_BY_SUFFIX.get(suffix, "html") != "html":
            advice = "examples are for HTML pages; a CSV file or a workbook needs none"
            raise ConfigError(f"{document.source}: {advice}")
        try:
            return self._reader.load(document)
        except BadValue as fault:
            raise RunError(f"{document.source}: {fault.message}") from None

    def learn(self) -> LearntConfig:
        whole = [Sample(page.page, page.page.root) for page in self._pages]
        counts = list(map(len, self._records))
        if max(counts) > 1:
            return self._learn_listing(Trial(self._reader, whole), counts.index(max(counts)))
        cases = [
            _Case(page, sample, records[0])
            for page, sample, records in zip(self._pages, whole, self._records, strict=True)
            if records
        ]
        unlabelled = [sample for sample, count in zip(whole, counts, strict=True) if not count]
        items = _items_of(cases)
        listing = None
        if roots := {item.root: item.peers for item in items if item.is_certain}:
            with suppress(RunError):
                listing = self._learn_listing(Trial(self._reader, whole), counts.index(1), roots)
        if listing and not (listing.config and self._is_mostly_filled(listing.config)):
            listing, items = None, []
        if listing and not listing.failures:
            return listing
        single = self._learn_fields({}, cases, unlabelled).result
        if listing and len(listing.failures) <= len(single.failures):
            return listing
        if items and len(items[0].peers) > 1:
            single.notes.append(
                f"the example stands in a list of {len(items[0].peers) + 1}, but the page is taken as one "
                "record; for a record from each item, give two of them as examples"
            )
        return single

    def _is_mostly_filled(self, config: dict[str, Any]) -> bool:
        """The rows of a page's layout may be built alike, but only one of them has the values."""
        if 2 * sum(map(_is_of_page, config["imports"].values())) > len(config["imports"]):
            return False
        records, _ = plan_of(config).extract([page.page.document for page in self._pages])
        rows = zip(*records.columns.values(), strict=True)
        shares = [sum(not is_empty(value) for value in row) / len(row) for row in rows]
        return 2 * sum(map(bool, shares)) > len(shares) and sum(share > 0.5 for share in shares) > 1

    def _learn_listing(
        self, trial: Trial, number: int, items: Mapping[Element, set[Element]] | None = None
    ) -> LearntConfig:
        page, records = self._pages[number], self._records[number]
        attempts = []
        hints = FieldHints(
            "", frozenset(word for text in self._texts for word in words_of(text)), self._texts
        )
        for each in find_each(trial, number, page, records, hints, items)[:_LISTINGS_TRIED]:
            cases, unlabelled = [], []
            for own, own_records, found in zip(
                self._pages, self._records, trial.matches(each.path), strict=True
            ):
                roots = each.roots if own is page else self._roots(own, own_records, found, each.path)
                cases += [
                    _Case(own, Sample(own.page, r), record)
                    for r, record in zip(roots, own_records, strict=True)
                ]
                rest = [element for element in found if element not in roots]
                unlabelled += [Sample(own.page, e) for e in rest[:: len(rest) // _UNLABELLED_PER_PAGE + 1]]
            attempts.append(self._learn_fields({"each": each.path}, cases, unlabelled))
            attempts[-1].result.notes += filter(None, [each.note])
            if not any(attempts[-1].flaws):
                break
        if attempts:
            return min(attempts, key=lambda attempt: attempt.flaws).result
        cases = [_Case(page, trial.samples[number], record) for record in records]
        apart = f"the records of {page.page.document.source} don't stand in separate elements of one kind"
        return LearntConfig(failures={name: self._absence(name, cases) or apart for name in self._names})

    def _roots(
        self, page: PageText, records: Sequence[dict[str, Any]], found: list[Any], each: str
    ) -> list[Any]:
        """The matches of `each` that hold these records."""
        roots: list[Any] = []
        for record in records:
            held = holders(page, record)
            if not (free := [element for element in found if element not in roots]):
                source = page.page.document.source
                raise RunError(f'{source} is built unlike the listing: "{each}" does not find its records')
            roots.append(max(free, key=lambda element: weight(held.get(element, {}))))
        return roots

    def _learn_fields(self, start: dict[str, Any], cases: list[_Case], unlabelled: list[Sample]) -> _Attempt:
        result, imports, disagreements = LearntConfig(), {}, []
        learners: dict[str, FieldLearner] = {}
        chains: dict[str, LearntChain] = {}
        trials: dict[tuple[bool, ...], Trial] = {}
        for name in self._names:
            # A record that leaves a field out says nothing about it.
            own = [case for case in cases if name in case.record]
            others = [case.sample for case in cases if name not in case.record]
            samples = [*(case.sample for case in own), *others, *unlabelled]
            trial = trials.setdefault(tuple(name in c.record for c in cases), Trial(self._reader, samples))
            wanted = self._wanted(name, own)
            if failure := self._absence(name, own):
                result.failures[name] = failure
                continue
            hints = self._hints(name, wanted, has_peers=bool(start and unlabelled))
            learner = learners[name] = FieldLearner(trial, [case.page for case in own], wanted, hints)
            learnt = learner.learn()
            if learnt and self._passes({**start, "imports": {name: learnt.chain}}, own, wanted):
                chains[name] = learnt
            else:
                result.failures[name] = _failure_message(learner, own, wanted)
        for name, learnt in kept_apart(learners, with_own_places(learners, chains)).items():
            imports[name] = learnt.chain
            if note := learnt.note or _frailty(learnt, is_listing=bool(start)):
                result.notes.append(f'"{name}": {note}')
            if learnt.disagreement:
                disagreements.append(f'"{name}": {learnt.disagreement}')
        if imports:
            documents = [page.page.document for page in self._pages]
            result.config = {"reader": reader_entry("html", documents[0]), **start, "imports": imports}
            result.config = with_locale(result.config, self._locale)
            if is_element(row := cases[0].sample.root):
                result.config = with_named_columns(result.config, row, documents)
            records, accounting = plan_of(result.config).extract(documents)
            result.notes += reject_notes(accounting.rejected)
            result.config["expect"] = expectation(records.columns, len(documents))
        flaws = len(result.failures), len(result.notes)
        result.notes += disagreements
        return _Attempt(result, flaws)

    def _wanted(self, name: str, cases: list[_Case]) -> list[Any]:
        values = [_as_shown(case.record[name], case.page) for case in cases]
        return as_lists(values) if any(isinstance(value, list) for value in values) else values

    def _hints(self, name: str, wanted: list[Any], *, has_peers: bool) -> FieldHints:
        texts = [to_text(item) for value in wanted for item in _scalars(value)]
        words = frozenset(word for text in texts for word in words_of(text[:60]) if len(word) > 2)
        return FieldHints(
            name,
            words,
            self._texts,
            is_compared=has_peers or len({repr(value) for value in wanted if not is_empty(value)}) > 1,
        )

    def _absence(self, name: str, cases: list[_Case]) -> str | None:
        if all(is_empty(case.record.get(name)) for case in cases):
            return "every example of it is null; add a record that has a value"
        for case in cases:
            for value in _scalars(_as_shown(case.record.get(name), case.page)):
                if not case.page.occurrences(value):
                    nearest = case.page.nearest(to_text(value))
                    hint = f"the nearest text is {show(nearest)}" if nearest else "it shows no such text"
                    return f"{show(value)} is not in {case.page.page.document.source}; {hint}"
        return None

    def _passes(self, config: dict[str, Any], cases: list[_Case], wanted: list[Any]) -> bool:
        """Whether a run of the config on the example pages gives the examples."""
        documents = {id(case.page): case.page.page.document for case in cases}
        records, _ = plan_of(with_locale({"reader": "html", **config}, self._locale)).extract(
            list(documents.values())
        )
        places = [(c.page.document.number, item.position) for c in records.contexts for item in c.items]
        given = dict(zip(places, next(iter(records.columns.values())), strict=True))
        own = [(case.page.page.document.number, case.sample.root.position) for case in cases]
        return all(place in given and is_same(given[place], v) for place, v in zip(own, wanted, strict=True))


def _as_shown(value: Any, page: PageText) -> Any:
    """Text that the page lacks may be a number: 1299.5 for "£1,299.50"."""
    if isinstance(value, str) and re.fullmatch(r"-?[1-9]\d*(\.\d+)?", value) and not page.occurrences(value):
        number = Decimal(value) if "." in value else int(value)
        return number if page.occurrences(number) else value
    return value


def _failure_message(learner: FieldLearner, cases: list[_Case], wanted: list[Any]) -> str:
    if rule := max(learner.rules, key=lambda rule: len(rule.right), default=None):
        for number, case in enumerate(cases):
            if number not in rule.right:
                found = rule.values[number]
                gives = "nothing" if is_empty(found) else "an error" if type(found) is object else show(found)
                return (
                    f"no path gives every example; the nearest, {rule.route.path}, gives {gives} in "
                    f"{case.page.page.document.source}, not {show(wanted[number] or 'null')}"
                )
    case, value = next((c, v) for c, v in zip(cases, wanted, strict=True) if not is_empty(v))
    nearest = case.page.occurrences(_scalars(value)[0])[0].text
    source = case.page.page.document.source
    return f"no path gives {show(value)} in {source}; the nearest text is {show(nearest)}"
