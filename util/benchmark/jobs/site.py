"""A whole shop, crawled over loopback at four connections."""

from collections.abc import Iterator

from util.benchmark.bench import Bench
from util.benchmark.inputs.shop_site import serving
from util.benchmark.job import Faster, Job, MemoryUnder
from util.benchmark.outputs import json_lines

CONFIG = {
    "crawl": {"deny": "/cart"},
    "each": "css:article",
    "imports": {
        "sku": ["@data-sku", "one"],
        "name": ["css:h1", "one"],
        "price": ["css:.price", "one", "int"],
    },
}


def job(bench: Bench) -> Iterator[Job]:
    output = json_lines("out.jsonl")
    with serving(count := bench.scaled(5000)) as url:
        spider = "site/with_crawl_spider.py"
        contenders = [
            bench.scrapeflow(CONFIG, url, "-o", "out.jsonl", output=output),
            bench.script("Scrapy", spider, url, packages=["scrapy"], output=output, slow=True),
        ]
        yield Job(
            f"a shop of {count:,} products, by its links", count, contenders, [Faster("Scrapy", must=10)]
        )
    with serving(count := bench.scaled(200_000)) as url:
        # With no links to follow first, the sitemaps put every product into the frontier at once.
        config = CONFIG | {"crawl": {"sitemap": True}, "max_depth": 0}
        ours = bench.scrapeflow(config, url, "-o", "out.jsonl", output=output, slow=True)
        yield Job(f"a shop of {count:,} products, by its sitemaps", count, [ours], [MemoryUnder(250)])
