"""Scores `scrapeflow learn` on sites in several themes: python util/score_themes.py SITE...

util/theme_cases.py says what a site is. A field is right if all its values are, in the pages that `learn` saw
and in the others.
"""

import sys
import tempfile
from argparse import ArgumentParser
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from repair_cases import column
from score_discovery import next_urls
from theme_cases import columns_of, learnt, pages_of

from scrapeflow.core.document import Document


def _field_checks(measure, pages, config, names, files):
    for field, values in columns_of(pages).items():
        if any(values):
            given = column(config, field, files)
            wrong = [(own, right) for own, right in zip(given, values, strict=False) if own != right]
            details = f"{field} {wrong[:1] or values[:1]} {config.get('imports', {}).get(field)}"
            yield measure, field in names.values(), details


def checks(theme, scratch):
    """Each is a measure, whether it is met, and what to show if it is not."""
    listings, details = (
        [page for own in ("before", "later") for page in pages_of(theme / own, kind)]
        for kind in ("list", "detail")
    )
    if listings:
        config, names, files = learnt(listings, scratch, drafted=True)
        content, truth = listings[0]
        count = len(column(config, next(iter(config.get("imports", ())), ""), files[:1]))
        yield "records of a draft", count == len(truth["records"]), f"{count} in {config.get('each')}"
        links = next_urls(config, Document("", content, "utf-8", url=truth["url"]))
        wanted = {truth["next"].partition("#")[0]} if truth["next"] else set()
        yield "next link", links == wanted, f"{links} for {truth['next']}"
        yield from _field_checks("columns of a draft", listings, config, names, files)
        yield from _field_checks(
            "listings from examples", listings, *learnt(listings, scratch, drafted=False)
        )
    if details:
        config = learnt(details, scratch, drafted=True)[0]
        is_listing = "each" in config or "table" in str(config.get("reader"))
        yield "detail page as one record", bool(config) and not is_listing, config.get("each")
        yield from _field_checks("details from examples", details, *learnt(details, scratch, drafted=False))


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, nargs="+")
    counts = defaultdict(Counter)
    for site in parser.parse_args().sites:
        for theme in sorted(path.parent.parent for path in site.glob("*/before/truth.json")):
            with tempfile.TemporaryDirectory() as scratch:
                for measure, is_met, details in checks(theme, Path(scratch)):
                    counts[measure][is_met] += 1
                    if not is_met:
                        print(f"{site.name}/{theme.name}, {measure}: {details!s:.300}", flush=True)
    for measure, own in counts.items():
        print(f"{measure:28}{own[True]} of {own.total()}")


if __name__ == "__main__":
    main()
