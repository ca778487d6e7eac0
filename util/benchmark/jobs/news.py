"""Real news articles, which --news-pages names a folder of, to JSON Lines: one record of ten fields each."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

from util.benchmark.bench import Bench
from util.benchmark.job import Faster, Job, Unavailable
from util.benchmark.outputs import json_lines

CONFIG = {
    "imports": {
        "title": ["css:title", "first", "textContent", "squish"],
        "headline": ["css:h1", "first", "textContent", "squish"],
        "language": ["css:html::attr(lang)", "first"],
        "canonical": ["css:link[rel='canonical']::attr(href)", "first"],
        "description": ["css:meta[name='description']::attr(content)", "first"],
        "author": ["css:meta[name='author']::attr(content)", "first"],
        "site": ["css:meta[property='og:site_name']::attr(content)", "first"],
        "image": ["css:meta[property='og:image']::attr(content)", "first"],
        "published": ["css:meta[property='article:published_time']::attr(content)", "first"],
        "links": ["css:p a::attr(href)"],
    }
}


def repeat_pages(folder: Path, random: Random, originals: list[Path], count: int) -> None:
    for number in range(count):
        shutil.copyfile(originals[number % len(originals)], folder / f"page-{number:05}.html")


def original_pages(bench: Bench) -> list[Path]:
    originals = sorted(bench.news_pages.glob("*.html")) if bench.news_pages else []
    if not originals:
        raise Unavailable("it needs --news-pages, a folder of .html files")
    return originals


def job(bench: Bench) -> Iterator[Job]:
    originals = original_pages(bench)
    megabytes = bench.scaled(300)
    count = round(megabytes * 1e6 * len(originals) / sum(page.stat().st_size for page in originals))
    pages = bench.input(repeat_pages, originals, count)
    output = json_lines("out.jsonl")
    script = partial(bench.script, output=output)
    yield Job(
        title=f"{count:,} news pages ({megabytes} MB) to JSON Lines",
        records=count,
        contenders=[
            bench.scrapeflow(CONFIG, pages, "-o", "out.jsonl", output=output),
            script("Frostwork", "news/with_frostwork.py", pages, packages=["frostwork", "orjson"]),
            script("lxml", "news/with_lxml.py", pages, packages=["lxml", "orjson"]),
            script("parsel", "news/with_parsel.py", pages, packages=["parsel", "orjson"], slow=True),
        ],
        targets=[Faster("lxml", must=3), Faster("parsel", must=5), Faster("Frostwork", aim=1.5)],
    )
