"""Regular expressions that cut a value out of a longer text, or know it by its form."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scrapeflow.learn.locate.occurrences import Occurrence
from scrapeflow.learn.paths.names import FieldHints
from scrapeflow.learn.paths.structure import PathLabel
from scrapeflow.learn.trial import Filters
from scrapeflow.learn.weights import RegexCost

_NUMBER = r"\d+(?:[.,]\d+)*"
_TOKEN = rf"{_NUMBER}|[^\W\d]+|."


class Extractor(NamedTuple):
    """The filters that cut a value out of a text, and those that then give it its type."""

    textual: Filters
    typed: Filters
    cost: float
    is_selective: bool = False
    """It knows the value by the words around it, so it can also choose between matches."""
    label: PathLabel | None = None
    """For a number, the word after it that says what it counts."""


def _literal(text: str) -> str:
    """A pattern for fixed words; the numbers among them are other values, and will change."""
    escaped = re.sub(r"[.^$*+?{}\[\]\\|()]", r"\\\g<0>", text)
    return re.sub(r"\d+(?:(?:\\\.|,)\d+)*", r"[\\d.,]+", escaped)


def common_form(texts: Sequence[str], *, keep_words: bool) -> str | None:
    """A pattern for the start of all these texts, if they are alike and hold numbers, as prices do."""
    parts = []
    for tokens in zip(*(re.findall(_TOKEN, text) for text in texts), strict=False):
        if all(token[0].isdigit() for token in tokens):
            parts.append(r"[\d.,]+")
        elif all(token.isalpha() for token in tokens):
            is_fixed = keep_words and len(set(tokens)) == 1
            parts.append(tokens[0] if is_fixed else r"\w+")
        elif len(set(tokens)) == 1:
            parts.append(_literal(tokens[0]))
        else:
            break
    return "^" + "".join(parts[:9]).rstrip() if r"[\d.,]+" in parts[:9] else None


def extractors(occurrence: Occurrence, hints: FieldHints) -> Iterator[Extractor]:
    """The filters that may lead from the occurrence's text to its value."""
    # A whole number is a count, but one price without cents doesn't make prices whole numbers.
    typed = occurrence.match.filters
    is_price = _has_filter(typed, "int") and (occurrence.is_money or hints.is_named_by("price cost"))
    if not is_price:
        extra = RegexCost.NOT_WHOLE * _has_filter(typed, "decimal")
        yield from (own._replace(cost=own.cost + extra) for own in _extractors(occurrence, hints))


def _has_filter(filters: Filters, *names: str) -> bool:
    return any(name in step for step in filters if isinstance(step, dict) for name in names)


def _extractors(occurrence: Occurrence, hints: FieldHints) -> Iterator[Extractor]:
    text, (start, end, typed, body) = occurrence.text, occurrence.match
    value = text[start:end]
    squish = ("squish",) * (occurrence.last_step is not None or "\n" in value)
    separator = occurrence.separator
    if occurrence.is_whole:
        if separator and occurrence.last_step == "text()" and not typed:
            # The last of several pairs is followed by their separator once another comes after it.
            yield Extractor(
                (*squish, {"regex": f"^(.+?)(?:{_literal(separator.rstrip())})?$"}),
                typed,
                RegexCost.UP_TO_SEPARATOR,
            )
        yield Extractor(squish, typed, 0.0)
        return
    if "\n" in value:
        text = text.replace("\n", " ")
    before, after = text[:start].rpartition("\n")[2], text[end:].partition("\n")[0]
    flags = "(?m)" * ("\n" in text)
    bodies = [(body, 0.0)] if body else list(_bodies(value))
    # A pattern that leaves out the value's label could as well match its neighbour.
    unlabelled = RegexCost.IGNORES_LABEL * occurrence.has_label
    rights = list(_rights(after))
    if separator and occurrence.has_label:
        # The pairs may come in any order, and a value may hold a comma or a dash of its own.
        next_label = "" if separator.strip() in "|·•" else f"[^:：{separator.strip()}]+[:：]"
        rights.append((".+?", f"(?:{_literal(separator)}{next_label}|$)", RegexCost.UP_TO_SEPARATOR))
    elif separator and after == separator.rstrip():
        rights.append((".+?", f"(?:{_literal(after)})?$", RegexCost.UP_TO_SEPARATOR))
    for noun in _nouns(after) if _has_filter(typed, "int", "decimal") and not occurrence.attribute else ():
        # A noun's ending changes with its number: "1 review", "2 reviews".
        stem = re.sub(r"(?<=\w{4})\w\w?$", "", noun)
        cost = RegexCost.COUNTED_NOUN + unlabelled
        label = PathLabel(noun.strip(), is_marked=False)
        yield Extractor((*squish, {"regex": f"({body}){stem}"}), typed, cost, True, label)
    for left, left_cost in (*_lefts(before), ("", RegexCost.NOTHING_BEFORE)):
        if hints.has_value(left.replace("\\", "")):
            continue
        is_labelled = bool(re.search(r"(?<!\\)[^\W\d]{2}", left)) and not left.endswith("?")
        patterns = [
            (f"({form})", cost + RegexCost.BY_FORM + RegexCost.FORM_WITHOUT_LEFT * (not left))
            for form, cost in bodies
        ]
        for middle, right, right_cost in rights:
            if not body and left:
                patterns.append((f"({middle}){right}", right_cost))
            if right:
                patterns += [
                    (f"({form}){right}", cost + right_cost + RegexCost.FORM_AT_END * (right == "$"))
                    for form, cost in bodies
                ]
        for pattern, cost in patterns:
            regex = {"regex": flags * bool(re.search(r"^\^|\$\)?$", left + pattern)) + left + pattern}
            cost += left_cost + unlabelled * (not is_labelled)
            yield Extractor((*squish, regex), typed, cost, is_labelled or bool(body))


def _nouns(after: str) -> list[str]:
    """The word after a number and, if that may be a unit as in "80 m² garden", also the two words."""
    found = (re.match(pattern, after) for pattern in (r" ?[^\W\d_]+", r" ?[^\W\d_]{1,3} [^\W\d_]+"))
    return [own[0] for own in found if own]


def _bodies(value: str) -> Iterator[tuple[str, float]]:
    tokens = re.findall(_TOKEN, value)
    if len(tokens) <= 9 and re.search(r"\d", value):
        parts = [_NUMBER if t[0].isdigit() else r"[^\W\d]+" if t.isalpha() else _literal(t) for t in tokens]
        yield (
            "".join(parts),
            RegexCost.NUMBER_FORM + RegexCost.WITH_LETTERS * bool(re.search(r"[^\W\d]", value)),
        )
    if " " not in value:
        yield r"\S+", RegexCost.NO_SPACES
        yield r"[\w-]+", RegexCost.ONE_WORD


def _lefts(before: str) -> Iterator[tuple[str, float]]:
    """Patterns for what stands before the value."""
    if not before:
        yield "^", 0.0
        return
    gap = before[len(re.sub(r"\W+$", "", before)) :]
    mark = gap.strip()
    words = re.findall(r"\W*\w+", before.removesuffix(gap))
    for count in range(1, min(len(words), 3) + 1):
        label = re.sub(r"^\W+", "", "".join(words[-count:])) + gap
        is_label = mark[:1] in (":", "：", "#") or count == len(words)
        has_number = bool(re.search(r"\d", label)) and mark[:1] != ":"
        # The whole label reads best, and can't be taken for the end of another.
        yield (
            _literal(label),
            (0.0 if is_label else RegexCost.NOT_A_LABEL)
            + RegexCost.PART_OF_LABEL * (count != len(words))
            + RegexCost.NUMBER_IN_LABEL * has_number,
        )
    if mark:
        own, count = _literal(gap), before.count(gap)
        yield (
            own if count == 1 else f"^(?:.*?{own}){{{count}}}",
            RegexCost.ONLY_MARK if count == 1 else RegexCost.COUNTED_MARK,
        )
        yield f"^.*{own}", RegexCost.LAST_MARK
    elif len(words) <= 3:
        yield "^" + r"\S+ " * before.count(" "), RegexCost.COUNTED_WORDS
    # Other pages may show the value without it.
    if len(before) < 24:
        yield f"^(?:{_literal(before)})?", RegexCost.OPTIONAL_START


def _rights(after: str) -> Iterator[tuple[str, str, float]]:
    """Patterns for the value, and for what stands after it."""
    if not after:
        yield ".+", "", 0.0
        yield ".+", "$", RegexCost.END_OF_TEXT
        return
    if mark := re.match(r" ?(?:[)\]]|[^\w ] ?)", after):
        own = _literal(mark[0])
        # Titles hold dashes and brackets of their own, so there the last one ends the value.
        yield ".+", own, RegexCost.SPACED_MARK if after[0] == " " else RegexCost.UNSPACED_MARK
        yield ".+?", f"(?:{own}|$)", RegexCost.MARK_OR_END
    if word := re.match(r"\W*\w+", after):
        yield ".+?", _literal(word[0]), RegexCost.NEXT_WORD
        yield ".+?", f"(?:{_literal(word[0])}|$)", RegexCost.NEXT_WORD_OR_END
    yield ".+", "", RegexCost.IGNORES_REST
