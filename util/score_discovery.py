"""Scores `scrapeflow learn` with no examples: python util/score_discovery.py FOLDER

FOLDER has `search/`, with NAME.html and the page's rows of cells in NAME.json, and `pagers/`, where NAME.json
has the page's "url" and the hrefs that lead to its "next" page. If it has `wcxb/` too, the pages of
discovery_labels.csv are scored as well. That file is model-labelled: whether a page is a listing or about one
thing (empty if it could be either), and a pattern for the address of its next page. Nothing is fetched.
"""

import csv
import json
import re
import sys
import time
from argparse import ArgumentParser
from collections import Counter, namedtuple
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
NextOutcome = namedtuple("NextOutcome", "file given wanted is_right")
seconds = []


def pages(folder):
    for file in sorted(folder.glob("*.html")):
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


def next_urls(config, document):
    """The addresses that the config's `next` gives."""
    if "next" not in config:
        return set()
    checked = CheckedConfig(load_config(config, with_writer=False))
    return {request.url for request in ListingScan(document, "", "", True, False).scan(checked).links}


def next_outcome(file, truth):
    document = Document(str(file), file.read_bytes(), "utf-8", url=truth["url"])
    given = next_urls(learn(document) or {}, document)
    page = plan_of({"reader": "html", "imports": {"any": "$source"}}).reader.load(document)
    wanted = {resolve(href, page.base_url).partition("#")[0] for href in truth["next"]}
    return NextOutcome(file, given, wanted, bool(given) and given <= wanted)


def print_next_f1(outcomes):
    for file, given, wanted, is_right in outcomes:
        if (given or wanted) and not is_right:
            print(f"{file}: {sorted(given)} for {wanted or 'none'}")
    right, given = sum(own.is_right for own in outcomes), sum(bool(own.given) for own in outcomes)
    wanted = sum(bool(own.wanted) for own in outcomes)
    print(
        f"next link F1 {2 * right / (given + wanted):.3f} on {len(outcomes)} pages: "
        f"{right} right of {given} given and {wanted} present"
    )


def score_model_labelled(folder):
    kinds, outcomes = Counter(), []
    for label in csv.DictReader(Path(__file__).with_name("discovery_labels.csv").read_text().splitlines()):
        file = folder / f"{label['page']}.html"
        config = learn(Document(str(file), file.read_bytes(), "utf-8")) or {}
        if label["kind"]:
            is_listing = "each" in config or "table" in str(config.get("reader"))
            kinds[label["kind"], bool(config) and is_listing == (label["kind"] == "listing")] += 1
        # These pages were saved without their address, which a run needs for relative links.
        given = next_urls(
            config, Document(str(file), file.read_bytes(), "utf-8", url="http://saved.invalid/")
        )
        is_right = bool(given and label["next"]) and all(
            re.search(rf"{label['next']}(?!\d)", url) for url in given
        )
        outcomes.append(NextOutcome(file, given, label["next"], is_right))
    print_next_f1(outcomes)
    for kind in ("listing", "single"):
        print(f"{kind}: {kinds[kind, True]} of {kinds[kind, True] + kinds[kind, False]} pages taken as such")


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    scores = {file: record_f1(file, rows) for file, rows in pages(folder / "search")}
    for file, score in scores.items():
        if score < 0.95:
            print(f"{file}: {score:.2f}")
    print(f"record F1 {mean(scores.values()):.3f} on {len(scores)} pages")
    print_next_f1([next_outcome(file, truth) for file, truth in pages(folder / "pagers")])
    if (folder / "wcxb").is_dir():
        score_model_labelled(folder)
    print(f"CPU seconds a page, without start-up: median {median(seconds):.2f}, most {max(seconds):.2f}")


if __name__ == "__main__":
    main()
