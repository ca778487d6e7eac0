"""The main text of real news articles, which --news-pages names a folder of, to JSON Lines."""

from collections.abc import Iterator

from util.benchmark.bench import Bench
from util.benchmark.job import Faster, Job
from util.benchmark.jobs.news import original_pages, repeat_pages
from util.benchmark.outputs import json_lines

CONFIG = {"imports": {"text": [".", "one", {"article": "text"}]}}
PACKAGES = ["trafilatura==2.4.0", "lxml_html_clean==0.4.9"]


def job(bench: Bench) -> Iterator[Job]:
    count = bench.scaled(1000)
    pages = bench.input(repeat_pages, original_pages(bench), count)
    output = json_lines("out.jsonl")
    yield Job(
        title=f"The main text of {count:,} news pages",
        records=count,
        contenders=[
            bench.scrapeflow(CONFIG, pages, "-o", "out.jsonl", output=output),
            bench.script(
                "trafilatura",
                "article/with_trafilatura.py",
                pages,
                packages=PACKAGES,
                output=output,
                slow=True,
            ),
        ],
        targets=[Faster("trafilatura", must=5)],
        # The two choose slightly different texts, which util/score_articles.py scores.
        comparable=lambda record: bool(record["text"]),
    )
