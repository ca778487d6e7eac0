"""Finds the `each` of a listing: the elements that are built like those of the example records."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from scrapeflow.core.errors import show
from scrapeflow.learn.locate.occurrences import PageText
from scrapeflow.learn.paths.names import FieldHints
from scrapeflow.learn.paths.records import part_guards, record_selectors
from scrapeflow.learn.paths.siblings import elements_among
from scrapeflow.learn.paths.steps import tag_step
from scrapeflow.learn.paths.structure import StructurePaths, elements_up_to
from scrapeflow.learn.scoring.adverts import paths_without_adverts
from scrapeflow.learn.scoring.similar_records import SimilarRecords
from scrapeflow.learn.trial import Trial
from scrapeflow.learn.weights import ListingCost
from scrapeflow.markup.dom import Element, Node, is_element
from scrapeflow.values.text import is_empty

_PLACES_TRIED = 40
_Record = dict[str, Any]
_Held = dict[Node, dict[str, float]]


class Each(NamedTuple):
    path: str
    cost: float
    roots: list[Element]
    """The elements of the example records that it was found from."""
    note: str | None = None


def holders(page: PageText, record: _Record) -> _Held:
    """For each element, the record's fields that show inside it, with the cost of their best occurrence."""
    held: _Held = {}
    for name, value in record.items():
        if not is_empty(value):
            for occurrence in page.occurrences(value[0] if isinstance(value, list) else value):
                for node in (occurrence.element, *occurrence.element.ancestors):
                    if name in held.setdefault(node, {}):
                        break
                    held[node][name] = occurrence.cost
    return held


def weight(fields: dict[str, float]) -> float:
    """How well an element holds a record."""
    return sum(1 / (1 + ListingCost.LOCATION_SHARE * cost) for cost in fields.values())


def _tags(element: Node) -> tuple[str, ...]:
    return tuple(node.tag for node in (element, *element.ancestors) if is_element(node))


def _root_sets(
    page: PageText, records: Sequence[_Record], held: list[_Held]
) -> list[tuple[float, list[Element]]]:
    """Separate elements of one tag, one for each record; those that hold the most of them come first."""
    telling = [
        {name for name, value in record.items() if any(other.get(name) != value for other in records)}
        for record in records
    ]
    ranked = []
    for own, names, number in zip(held, telling, range(len(records)), strict=True):
        # An element that also holds another record in full is the list, not one of its items.
        others = [(o, t) for n, (o, t) in enumerate(zip(held, telling, strict=True)) if n != number]
        elements = [
            element
            for element, fields in own.items()
            if is_element(element)
            and names & fields.keys()
            and not any(_holds_all(o, t, element, page) for o, t in others)
        ]
        weights = {element: weight(own[element]) for element in elements}
        ranked.append(sorted(weights, key=weights.__getitem__, reverse=True))
    sets = []
    for first in ranked[0][:_PLACES_TRIED]:
        roots, tags = [first], _tags(first)
        for own, elements in zip(held[1:], ranked[1:], strict=True):
            apart = (e for e in elements if e.tag == first.tag and all(_are_apart(e, r) for r in roots))
            free = list(islice(apart, _PLACES_TRIED))
            if not free:
                break
            roots.append(
                max(
                    free,
                    key=lambda e: weight(own[e]) + ListingCost.SAME_ANCESTORS_BONUS * (_tags(e) == tags),
                )
            )
        else:
            total = sum(weight(own[root]) for own, root in zip(held, roots, strict=True)) / len(roots)
            sets.append(
                (total - ListingCost.OTHER_ANCESTORS * any(_tags(root) != tags for root in roots), roots)
            )
    return sorted(sets, key=lambda found: -found[0])


def _holds_all(held: _Held, names: set[str], element: Element, page: PageText) -> bool:
    everywhere = held.get(page.page.root, {})
    inside = held.get(element, {})
    shown = names & everywhere.keys()
    return bool(shown) and all(name in inside and inside[name] <= everywhere[name] for name in shown)


def _are_apart(one: Element, other: Element) -> bool:
    return one != other and one not in other.ancestors and other not in one.ancestors


def _paths(
    structure: StructurePaths, roots: list[Element], page: Node, similar: SimilarRecords
) -> Iterator[tuple[str, float]]:
    root, tag = roots[0], tag_step(roots[0]).css
    guards = [("", 0.0), *part_guards(structure, islice(root.iter_elements(), 25))]
    if (cells := len(root.select(":scope > td"))) > 1:
        guards.append((f":has(> td:nth-of-type({(cells + 2) // 2}))", ListingCost.HAS_ENOUGH_CELLS))
    for number, row in enumerate(islice(elements_among(root.parent or ()), 3), 1):
        if similar.is_header(row):
            below = f":nth-child(n+{number + 1})"
            guards += [(guard + below, cost + ListingCost.BELOW_HEADER) for guard, cost in guards]
    line = elements_up_to(root, page)
    starts = record_selectors(structure, line, structure.named(root)[:8])
    yield from ((f"css:{start}", cost) for start, cost in starts)
    if tests := list(dict.fromkeys(filter(None, similar.strangers(page).values()))):
        yield from paths_without_adverts(structure, line, starts, tests)
    for start, cost in sorted(starts, key=lambda start: start[1])[:8]:
        yield from ((f"css:{start}{guard}", cost + extra) for guard, extra in dict(guards[1:]).items())
    descents = (descent for parent in line[1:2] for descent in structure.descents(page, parent))
    exact = [d for d in descents if d.basis == "position" and d.css.startswith(" > ")]
    for descent in exact:
        yield f"{descent.xpath}/{tag}", ListingCost.POSITION + ListingCost.POSITION_SHARE * descent.cost
        yield (
            f"{descent.xpath}/{tag}[td]",
            ListingCost.POSITION_WITH_CELLS + ListingCost.POSITION_SHARE * descent.cost,
        )


def _best_path(
    trial: Trial, number: int, roots: list[Element], similar: SimilarRecords, structure: StructurePaths
) -> tuple[str, float] | None:
    members = [similar.members(sample.root) for sample in trial.samples]
    members[number] |= set(roots)
    strangers = {element for sample in trial.samples for element in similar.strangers(sample.root)}
    best: tuple[str, float] | None = None
    for path, cost in sorted(
        dict(_paths(structure, roots, trial.samples[number].root, similar)).items(), key=lambda p: p[1]
    ):
        if best and cost >= best[1]:
            break
        matches = trial.matches(path)
        if not set(matches[number]).issuperset(roots):
            continue
        missed = sum(len(own - set(found)) for own, found in zip(members, matches, strict=True))
        extra = [e for own, found in zip(members, matches, strict=True) for e in found if e not in own]
        unlike = sum(not similar.is_alike(element) for element in extra[:200])
        # To lose a record is worse than anything, and an element of the same class is no stranger.
        is_named = not path.endswith((tag_step(roots[0]).css, ")", "]"))
        cost += (
            ListingCost.MISSES_RECORDS * bool(missed)
            + (ListingCost.UNLIKE_WITH_NAME if is_named else ListingCost.UNLIKE_WITHOUT_NAME) * bool(unlike)
            + ListingCost.EXTRA_ELEMENTS * bool(extra)
            + ListingCost.TAKES_STRANGERS * (not strangers.isdisjoint(extra))
        )
        cost += ListingCost.ERROR_SHARE * (missed + len(extra)) / sum(map(len, members))
        if best is None or cost < best[1]:
            best = path, cost
    return best


def _follows_own_value(root: Element, held: _Held) -> bool:
    before = elements_among(islice(root.previous_siblings, 8))
    return any(held.get(element, {}).keys() - held[root].keys() for element in before)


def _is_group(root: Element, held: _Held) -> bool:
    """Whether the whole record stands in one item of a list inside it, among others built the same."""
    for item in root.select("li:has(*), tr:has(td + td)"):
        if held.get(item) == held[root]:
            builds = [
                [e.tag for e in own.iter_elements()] for own in (item, *elements_among(item.parent or ()))
            ]
            return len(builds) > 2 and len(held[root]) > 1 and all(own == builds[0] for own in builds)
    return False


def _note(similar: SimilarRecords, page: Node, taken: list[Element]) -> str | None:
    """Tells of the elements that could as well have been judged the other way."""
    strangers = similar.strangers(page)
    left = [element for element in strangers if element not in taken]
    odd = [element for element in (*strangers, *similar.of_other_class(page)) if element in taken]
    if not (elements := odd or left):
        return None
    count, text = len(set(elements)), show(" ".join(elements[0].text.split())[:50])
    what = f"{count} item{'s' * (count > 1)} unlike the examples, such as {text}"
    if odd:
        return f'"each" takes in {what}; narrow it if that is no record'
    return f'"each" leaves out {what}; if that is a record, give it as another example'


def find_each(
    trial: Trial,
    number: int,
    page: PageText,
    records: Sequence[_Record],
    hints: FieldHints,
    items: Mapping[Element, set[Element]] | None = None,
) -> list[Each]:
    """The likeliest `each` paths, best first. `page` is sample `number` of a trial of whole pages.

    For a single record, `items` are the elements that may be its own, the likeliest first, each with
    its peers.
    """
    structure, found = StructurePaths(hints), []
    held = [holders(page, record) for record in records]
    value_holders = {node for own in held for node in own}
    items = items or {}
    sets = [(weight(held[0][item]), [item]) for item in items] or _root_sets(page, records, held)
    for total, roots in sets[:8]:
        similar = SimilarRecords(roots, value_holders, records[0], items.get(roots[0], ()))
        if best := _best_path(trial, number, roots, similar, structure):
            # Of elements that hold the same, the outer one also has what the examples didn't ask for.
            cost = (
                best[1]
                + ListingCost.HOLDS_LESS * (sets[0][0] - total)
                + ListingCost.PER_DEPTH * len(_tags(roots[0]))
            )
            # A run of siblings is known by its first, since any later one may be missing.
            cost += ListingCost.STARTS_LATE * all(map(_follows_own_value, roots, held))
            cost += ListingCost.HOLDS_A_LIST * any(map(_is_group, roots, held))
            note = _note(similar, page.page.root, trial.matches(best[0])[number])
            found.append(Each(best[0], cost, roots, note))
    return sorted(found, key=lambda each: each.cost)
