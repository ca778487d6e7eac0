"""Scores `scrapeflow repair` on real redesigns: python util/score_repair.py FOLDER

FOLDER has a folder for each site, with old.html, new.html and a values.json of {"old": {FIELD: VALUE},
"new": {FIELD: VALUE}, "markup_changed": [FIELD]}. A config is learnt from the old page and repaired on the
new one, and the fields in "markup_changed" are scored. With --gone, each such field's value is first taken
out of the new page; if the config then finds nothing, the repair ought to give up.
"""

import io
import json
import sys
import tempfile
import zlib
from argparse import ArgumentParser
from collections import Counter, defaultdict
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from page_changes import without_values

from scrapeflow.cli.main import main as scrapeflow


def is_set_aside(name):
    """A third of the sites, on which nothing is tuned."""
    return zlib.crc32(name.encode()) % 3 == 0


def command(*arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        scrapeflow(list(map(str, arguments)))
    return out.getvalue(), err.getvalue()


def value_of(config, field, page):
    """Each field runs alone and without `expect`, so that no other's failure hides it."""
    from scrapeflow import RunError, records

    imports = json.loads(config or "{}").get("imports", {})
    try:
        found = list(records({"imports": {"value": imports[field]}}, [page])) if field in imports else []
    except RunError:
        return None
    return " ".join(str(found[0].value or "").split()) if found else None


def verdict(value, wanted):
    return "given up" if not value else "right" if value == " ".join(wanted.split()) else "wrong"


def learnt(site, old, folder):
    config = folder / f"{site.name}.json"
    if not config.exists():
        examples = [f"--example={name}={value}" for name, value in old.items()]
        config.write_text(command("learn", site / "old.html", *examples)[0])
    return config


def score(site, folder, gone):
    """For each changed field: its name, the verdicts before and after, and the details."""
    values = json.loads((site / "values.json").read_text())
    config, earlier = learnt(site, values["old"], folder), folder / "earlier.json"
    earlier.write_text(json.dumps([values["old"]]))
    page, before, after = site / "new.html", config.read_text(), None
    for field in values["markup_changed"]:
        wanted = values["new"][field]
        if gone:
            page = folder / "gone.html"
            text = without_values((site / "new.html").read_bytes(), [wanted, values["old"][field]])
            page.write_text(text, encoding="utf-8-sig")
            if value_of(before, field, page):
                continue
        if gone or after is None:
            after, messages = command("repair", config, page, "--from", earlier)
            print(*(line for line in messages.splitlines(True) if line.startswith("error")), end="")
        value = value_of(after, field, page)
        chain = json.loads(after or "{}").get("imports", {}).get(field)
        details = f"{value!r:.70} for {wanted!r:.70}, once {values['old'][field]!r:.50}, by {chain!s:.200}"
        yield field, verdict(value_of(before, field, page), wanted), verdict(value, wanted), details


def print_counts(counts):
    for name, own in counts.items():
        shares = (
            f"{own[key] / own.total():.1%} {key} ({own[key]})" for key in ("right", "wrong", "given up")
        )
        print(f"{name:12}{own.total()} fields:", ", ".join(shares))


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sites", nargs="*", help="only these")
    parser.add_argument("--set-aside", action="store_true", help="the sites that were not tuned on")
    parser.add_argument("--gone", action="store_true", help="take each value out of the new page")
    parser.add_argument(
        "--configs", type=Path, help="a folder that keeps the learnt configs for the next time"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="print each field that misses")
    options = parser.parse_args()
    counts = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as scratch:
        for site in sorted(path.parent for path in options.folder.glob("*/values.json")):
            if is_set_aside(site.name) != options.set_aside or site.name not in (
                options.sites or [site.name]
            ):
                continue
            for field, before, after, details in score(site, options.configs or Path(scratch), options.gone):
                counts["unrepaired"][before] += 1
                counts["repaired"][after] += 1
                if options.verbose and after != ("given up" if options.gone else "right"):
                    print(f"{site.name} {field}: {before}, then {after}: {details}", flush=True)
    print_counts(counts)


if __name__ == "__main__":
    main()
