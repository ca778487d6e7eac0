"""Scores `scrapeflow repair` on listings with a made-up redesign: python util/score_listing_repair.py PAGE...

A config is learnt from each page without examples. The page then gets new names and tags, and the fields that
this breaks are scored: a field is right if 90% of its values are as before. With --moved-on, the earlier
records are the first half of the listing, and the new page has only the second.
"""

import json
import tempfile
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path

from bs4 import BeautifulSoup
from page_changes import rebuild
from score_repair import command, is_set_aside, print_counts


def column(config, field, page, folder):
    own = {key: value for key, value in config.items() if key in ("reader", "each", "locale")}
    (folder / "field.json").write_text(json.dumps({**own, "imports": {field: config["imports"][field]}}))
    return [
        record[field] for record in json.loads(command(folder / "field.json", page, "-o", "-")[0] or "[]")
    ]


def verdict(values, wanted):
    if not any(value not in (None, "", []) for value in values):
        return "given up"
    shared = Counter(map(repr, values)) & Counter(map(repr, wanted))
    return "right" if shared.total() >= 0.9 * max(len(values), len(wanted)) else "wrong"


def score(source, folder, moved_on):
    page, soup = folder / "page.html", BeautifulSoup(source.read_bytes(), "html5lib")

    def saved():
        page.write_text(str(soup), encoding="utf-8-sig")
        return page

    config = json.loads(command("learn", saved())[0] or "{}")
    config.pop("next", None)
    if not str(config.get("each")).startswith("css:"):
        return
    (folder / "config.json").write_text(json.dumps(config))
    earlier = json.loads(command(folder / "config.json", page)[0] or "[]")
    if moved_on:
        earlier = earlier[: len(earlier) // 2]
        for element in soup.select(config["each"].removeprefix("css:"))[: len(earlier)]:
            element.extract()
    (folder / "earlier.json").write_text(json.dumps(earlier))
    saved()
    wanted = {field: column(config, field, page, folder) for field in config["imports"]}
    rebuild(soup)
    text, _ = command("repair", folder / "config.json", saved(), "--from", folder / "earlier.json")
    repaired = json.loads(text) if text else config
    for field, values in wanted.items():
        is_known = any(record[field] for record in earlier) and any(values)
        if is_known and (before := verdict(column(config, field, page, folder), values)) != "right":
            found = column(repaired, field, page, folder)
            details = f"{found[:2]!s:.80} ({len(found)}) for {values[:2]!s:.80} ({len(values)})"
            yield field, before, verdict(found, values), details


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, nargs="+")
    parser.add_argument("--set-aside", action="store_true", help="the pages that were not tuned on")
    parser.add_argument("--moved-on", action="store_true", help="no earlier record is in the new page")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each field that misses")
    options = parser.parse_args()
    counts = {"unrepaired": Counter(), "repaired": Counter()}
    with tempfile.TemporaryDirectory() as folder:
        for page in options.pages:
            name = f"{page.parent.name}/{page.name}"
            if is_set_aside(name) != options.set_aside:
                continue
            for field, before, after, details in score(page, Path(folder), options.moved_on):
                counts["unrepaired"][before] += 1
                counts["repaired"][after] += 1
                if options.verbose and after != "right":
                    print(f"{name} {field}: {after}: {details}", flush=True)
    print_counts(counts)


if __name__ == "__main__":
    main()
