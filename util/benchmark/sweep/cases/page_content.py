"""The filters that read a page as a whole."""

import json
from pathlib import Path
from random import Random

from util.benchmark.inputs import pages
from util.benchmark.sweep.case import Case, one_record

_SENTENCE = "The river rose again in the night, and by morning it covered {} of the lower fields."


def _write(folder: Path, body: str) -> None:
    (folder / "page.html").write_text(f"<!doctype html><meta charset=utf-8><body>{body}", encoding="utf-8")


def long_article(folder: Path, random: Random, count: int) -> None:
    sections = (f"<section><h2>Day {n}</h2><p>{_SENTENCE.format(n)}</p></section>" for n in range(count))
    _write(folder, f"<article><h1>Flood</h1>{''.join(sections)}</article>")


def microdata_items(folder: Path, random: Random, count: int) -> None:
    item = '<p itemscope itemtype="https://schema.org/Product"><b itemprop="name">Desk {}</b></p>'
    _write(folder, "".join(map(item.format, range(count))))


def flight_rows(folder: Path, random: Random, count: int) -> None:
    rows = (f'{n + 1:x}:["$","li",null,{{"name":"Desk {n}","brand":"$0:brand"}}]\n' for n in range(count))
    payload = '0:{"brand":"Oak"}\n' + "".join(rows)
    _write(folder, f"<script>self.__next_f.push({json.dumps([1, payload])})</script>")


def nuxt_entries(folder: Path, random: Random, count: int) -> None:
    entries = [list(range(2, count + 2)), "Desk", *[{"name": 1}] * count]
    _write(folder, f'<script id="__NUXT_DATA__">{json.dumps(entries)}</script>')


def _names(step: object) -> dict[str, object]:
    return {"each": [".", step], "imports": {"name": "name"}}


_PARTS = {part: [".", "one", {"article": part}] for part in ("text", "markdown", "title", "author")}
_PICTURES = {"each": "css:article.card", "imports": {"picture": ["css:img", "first", "image_url"]}}

CASES = [
    Case("article", long_article, 20_000, {"imports": _PARTS}, counts=one_record, flat_memory=False),
    Case("schema_org", microdata_items, 30_000, _names({"schema_org": "Product"}), flat_memory=False),
    Case("from_flight", flight_rows, 30_000, _names({"from_flight": "[?name]"}), flat_memory=False),
    Case("from_nuxt", nuxt_entries, 100_000, _names("from_nuxt"), flat_memory=False),
    Case("image_url", pages.cards, 15_000, _PICTURES),
]
