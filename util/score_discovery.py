"""Scores `scrapeflow learn` with no examples: python util/score_discovery.py FOLDER [--part held-out]

FOLDER has `search/`, with NAME.html and the page's rows of cells in NAME.json, and `pagers/`, where NAME.json
has the page's "url" and the hrefs that lead to its "next" page. Every third page, in the order of their
names, is held out. Nothing is fetched.
"""

import json
import re
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import mean, median

sys.path.insert(0, str(Path(__file__).parent.parent))

from scrapeflow.config.load import load_config
from scrapeflow.core.columns import as_lists
from scrapeflow.core.document import Document
from scrapeflow.core.errors import RunError
from scrapeflow.crawl.listing.scan import ListingScan
from scrapeflow.learn.discover.draft import discover
from scrapeflow.learn.inputs import LoadedInput
from scrapeflow.learn.trial import plan_of
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.values.urls import resolve

LEAST_DICE = 0.5
seconds = []


def pages(folder, part):
    for place, file in enumerate(sorted(folder.glob("*.html"))):
        if part == "all" or (place % 3 == 2) == (part == "held-out"):
            yield file, json.loads(file.with_suffix(".json").read_text())


def learn(document):
    """The config; None if `learn` gives up."""
    started = time.process_time()
    try:
        return discover([LoadedInput(document)], None, fetch=None)[0].config
    except RunError:
        return None
    finally:
        seconds.append(time.process_time() - started)


def words(values):
    texts = [str(value) for own in as_lists(list(values)) for value in own]
    return set(re.findall(r"\w+", " ".join(texts).lower()))


def is_link(chain):
    return any(
        step in ("absolute_url", "image_url") or re.search("'attr': '.*(href|src|original)", str(step))
        for step in chain
    )


def record_f1(file, rows):
    """A record matches one row if their words overlap enough, links left out."""
    document = Document(str(file), file.read_bytes(), "utf-8")
    if (config := learn(document)) is None:
        return 0.0
    columns = plan_of(config).extract([document])[0].columns
    texts = [column for name, column in columns.items() if not is_link(config["imports"][name])]
    records, unmatched = list(map(words, zip(*texts, strict=True))), list(map(words, rows))
    for record in records:
        overlaps = [2 * len(record & row) / (len(record) + len(row) or 1) for row in unmatched]
        if max(overlaps, default=0) >= LEAST_DICE:
            del unmatched[overlaps.index(max(overlaps))]
    return 2 * (len(rows) - len(unmatched)) / (len(rows) + len(records))


def next_links(file, truth):
    """The addresses that the config's `next` gives, and those that it should."""
    document = Document(str(file), file.read_bytes(), "utf-8", url=truth["url"])
    config = learn(document) or {}
    page = plan_of({"reader": "html", "imports": {"any": "$source"}}).reader.load(document)
    wanted = {resolve(href, page.base_url).partition("#")[0] for href in truth["next"]}
    if "next" not in config:
        return set(), wanted
    scan = ListingScan(document, "", "", True, False).scan(
        CheckedConfig(load_config(config, with_writer=False))
    )
    return {request.url for request in scan.links}, wanted


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=("tuning", "held-out", "all"), default="tuning")
    options = parser.parse_args()
    scores = {file: record_f1(file, rows) for file, rows in pages(options.folder / "search", options.part)}
    links = {file: next_links(file, truth) for file, truth in pages(options.folder / "pagers", options.part)}
    for file, score in scores.items():
        if score < 0.95:
            print(f"{file}: {score:.2f}")
    for file, (given, wanted) in links.items():
        if not given <= wanted or (wanted and not given):
            print(f"{file}: {sorted(given)} for {sorted(wanted)}")
    right = sum(bool(given) and given <= wanted for given, wanted in links.values())
    given, wanted = (sum(map(bool, side)) for side in zip(*links.values(), strict=True))
    print(f"record F1 {mean(scores.values()):.3f} on {len(scores)} pages")
    print(
        f"next link F1 {2 * right / (given + wanted):.3f} on {len(links)} pages: "
        f"{right} right of {given} given and {wanted} present"
    )
    print(f"CPU seconds a page, without start-up: median {median(seconds):.2f}, most {max(seconds):.2f}")


if __name__ == "__main__":
    main()
