"""Every family of filters."""

from typing import Any

from util.benchmark.inputs import locales, pages, sales, tables
from util.benchmark.sweep.case import Case


def _fields(*chains: list[Any], **keys: Any) -> dict[str, Any]:
    return {**keys, "imports": {f"field_{number}": chain for number, chain in enumerate(chains)}}


_TAGS = ["tags", {"split": ","}]
_CARDS = "css:article.card"

_TEXT = _fields(
    ["customer", "trim", "squish", "lower", {"replace": {"old": " ", "new": "_"}}],
    ["city", "upper", {"null_if": "BERLIN"}, "nl2br"],
    ["account", {"regex": r"0*(\d+)"}, {"format": "no. {}"}],
    ["total", {"regex_replace": {"pattern": r"\D", "replacement": ""}}],
)
_NUMBERS = _fields(
    ["amount", "decimal", "negate"], ["amount", "float"], ["views", "int"], ["listed", "bool"], decimal="."
)
_DATES = _fields(["sold", {"date": "%d.%m.%Y"}, {"format_date": "%B %Y"}], ["sold", "date"], dayfirst=True)
_GERMAN = _fields(["value", "datetime"], ["value", {"date": {"relative": True}}], locale="de")
_LISTS = _fields(
    [*_TAGS, "not_empty", "unique", "sort", "reverse", {"limit": 3}],
    [*_TAGS, {"matches": "e"}, {"excludes": "^s"}, {"slice": 1}, "flatten"],
)
_REDUCERS = _fields(
    *([*_TAGS, name] for name in ("first", "last", {"nth": 2}, "join", "count", "exists", "max"))
)
_CHECKS = _fields(
    ["quantity", "int", {"range": {"min": -100, "max": 100}}, "not_null"],
    ["account", {"must_match": r"^\d+$"}],
    ["customer", {"regex": "Nowak"}, {"default": "other"}, {"one_of": ["Nowak", "other"]}],
    ["city", "not"],
)
_NODES = _fields(
    [".", "one", "innerText"],
    [".", "one", "textContent"],
    ["css:h3", "one", "innerHTML"],
    [".", {"select": "css:img"}, "flatten", "first", "attrib_src"],
    each=_CARDS,
)
_EDITS = _fields([".", "one", {"remove": "css:button"}, {"remove_attr": "class"}, "HTML"], each=_CARDS)

CASES = [
    Case("text", sales.write_sales, 300_000, _TEXT),
    Case("numbers with currencies", tables.written_values, 100_000, _NUMBERS),
    Case("repeated dates", sales.write_sales, 300_000, _DATES),
    Case("dates and times in German", locales.write_german_times, 100_000, _GERMAN),
    Case("lists", tables.written_values, 100_000, _LISTS),
    Case("reducers", tables.written_values, 100_000, _REDUCERS),
    Case("checks and defaults", sales.write_sales, 300_000, _CHECKS),
    Case(
        "parts of URLs",
        tables.written_values,
        100_000,
        _fields(["link", "url_path_and_query"], ["link", "basename"]),
    ),
    Case(
        "absolute_url",
        pages.cards,
        50_000,
        _fields(["css:a::attr(href)", "one", "absolute_url"], each=_CARDS),
    ),
    Case("nodes", pages.cards, 15_000, _NODES),
    Case("edited nodes", pages.cards, 15_000, _EDITS),
    Case("to_markdown", pages.cards, 15_000, _fields([".", "one", "to_markdown"], each=_CARDS)),
]
