"""A whole shop by Scrapy's CrawlSpider: at four connections, and obeying robots.txt."""

import sys
from collections.abc import Iterator
from typing import Any

from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class Shop(CrawlSpider):
    name = "shop"
    rules = (Rule(LinkExtractor(deny="/cart"), callback="parse_page", follow=True),)

    def parse_page(self, response: Any) -> Iterator[Any]:
        for article in response.css("article"):
            yield {
                "sku": article.attrib["data-sku"],
                "name": article.css("h1::text").get(),
                "price": int(article.css(".price::text").get()),
            }


process = CrawlerProcess(
    {
        "FEEDS": {"out.jsonl": {"format": "jsonlines"}},
        "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
        "DOWNLOAD_DELAY": 0,
        "ROBOTSTXT_OBEY": True,
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Shop, start_urls=[sys.argv[1]])
process.start()
