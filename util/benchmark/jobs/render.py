"""Pages that a script fills from an API, rendered at a concurrency of four."""

import shutil
from collections.abc import Iterator

from util.benchmark.bench import Bench
from util.benchmark.inputs import script_site
from util.benchmark.inputs.listing_site import server
from util.benchmark.job import Faster, Job, Unavailable
from util.benchmark.outputs import json_lines

CONFIG = {
    "http": {"render": True, "concurrency": 4},
    "each": "css:article",
    "imports": {"name": ["css:h2", "one"], "price": ["css:.price", "one", "int"]},
}


def job(bench: Bench) -> Iterator[Job]:
    if not shutil.which("chromium"):
        raise Unavailable("Chromium is not on the PATH")
    count, output = bench.scaled(100), json_lines("out.jsonl")
    with server(script_site.__file__) as origin:
        urls = [f"{origin}/page/{number}" for number in range(count)]
        script = "render/with_playwright.py"
        contenders = [
            bench.scrapeflow(CONFIG, *urls, "-o", "out.jsonl", output=output),
            bench.script("Playwright", script, *urls, packages=["playwright==1.66.1"], output=output),
        ]
        records = count * script_site.CARDS_PER_PAGE
        yield Job(f"{count:,} rendered pages", records, contenders, [Faster("Playwright", must=1)])
