"""Holds the HTML engine against html5lib's tree and lxml's XPath."""

import random

import html5lib
import pytest
from lxml import etree

import scrapeflow

# html5lib differs from browsers on many open formatting elements, and on content between a table's cells.
TAGS = "div p span b a ul li h1 h2 dl dt dd form button pre br hr img".split()
PATHS = [
    "//*/@id",
    "//text()",
    "//li/text()",
    "//table/tbody/tr/td/@id",
    "//p//b/@id",
    "//*[@class='x']/following-sibling::*[1]/@id",
    "//td/ancestor::*[2]/@id",
    "//a[last()]/preceding::*[1]/@id",
    "//*[count(*) > 1][contains(., 'b')]/@id",
    "(//div | //span)[position() mod 2 = 1]/@id",
    "normalize-space(//ul)",
    "substring-after(string(//p), 'a')",
    "count(//*[not(node())])",
]
SELECTORS = {
    "div p": "//div//p",
    "ul > li.x": "//ul/li[@class='x']",
    "b + p, b ~ a": "//b/following-sibling::*[1][self::p] | //b/following-sibling::a",
    "td:first-child": "//td[not(preceding-sibling::*)]",
    "div:has(> p):not(.x)": "//div[p][not(@class='x')]",
    "p:contains('b')": "//p[contains(., 'b')]",
}


def tag_soup(chance):
    pieces = []
    for number in range(chance.randrange(5, 60)):
        tag = chance.choice(TAGS)
        opening = f'<{tag} id="{number}" class="{chance.choice("xy")}">'
        cell = chance.choice(["<table><tr><td", "<td", "<tr><td", "</table"]) + f' id="{number}">'
        text = chance.choice(["a", " b ", "&amp;c"])
        pieces.append(chance.choice([opening, opening, f"</{tag}>", text, cell]))
    return "<!doctype html>" + "".join(pieces)


@pytest.mark.parametrize("seed", range(3))
def test_same_results_on_random_tag_soup(shell, seed):
    chance = random.Random(seed)
    pages = [tag_soup(chance) for _ in range(60)]
    names = [shell.write(f"{number}.html", page) for number, page in enumerate(pages)]
    pairs = [(path, path) for path in PATHS] + [(f"css:{c}", f"({x})/@id") for c, x in SELECTORS.items()]
    imports = {
        f"f{n}": [ours] + ["attrib_id", "not_empty"] * (ours != theirs)
        for n, (ours, theirs) in enumerate(pairs)
    }
    for page, record in zip(pages, scrapeflow.records(imports, names), strict=True):
        # html5lib's own lxml builder leaves empty text nodes, so its DOM is converted.
        tree = etree.fromstring(html5lib.parse(page, "dom", False).documentElement.toxml())
        assert list(record.model_dump().values()) == [tree.xpath(theirs) for _, theirs in pairs], page
