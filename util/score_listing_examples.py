"""Scores `scrapeflow learn` on listings with known records: python util/score_listing_examples.py FOLDER

FOLDER has NAME.html pages, each with its records in NAME.json. A config is learnt from the first one or two
records that have every field, and is right if it gives exactly the page's records.
"""

import json
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path

COMMAND = [sys.executable, Path(__file__).parent.parent / "import.py"]


def run(*arguments):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)


def is_same(found, wanted):
    """Spacing doesn't count, and nor does 4.0 for 4."""
    if isinstance(wanted, dict):
        return all(name in found and is_same(found[name], value) for name, value in wanted.items())
    if isinstance(wanted, list):
        return isinstance(found, list) and len(found) == len(wanted) and all(map(is_same, found, wanted))
    if isinstance(wanted, str) and isinstance(found, str):
        return found.split() == wanted.split()
    return found == wanted


def extract(page, examples, scratch):
    """The records that the learnt config gives, and all that the two commands said."""
    (scratch / "examples.json").write_text(json.dumps([{"file": str(page), "records": examples}]))
    learnt = run("learn", scratch / "examples.json")
    (scratch / "config.json").write_text(learnt.stdout)
    done = run(scratch / "config.json", page, "-o", "-")
    return json.loads(done.stdout or "[]"), learnt.stdout + learnt.stderr + done.stderr


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sites", nargs="*", help="only these")
    parser.add_argument("--examples", type=int, nargs="*", default=[1, 2], help="how many to give")
    parser.add_argument("--last", action="store_true", help="take the examples from the listing's end")
    parser.add_argument("-v", "--verbose", action="store_true", help="print the config and records that miss")
    options = parser.parse_args()
    pages = sorted(options.folder.resolve().glob("*.html"))
    pages = [page for page in pages if not options.sites or page.stem in options.sites]
    right = Counter()
    for page in pages:
        truth = json.loads(page.with_suffix(".json").read_text())
        fullest = sorted(
            truth[::-1] if options.last else truth, key=lambda r: sum(v in (None, []) for v in r.values())
        )
        for count in options.examples:
            with tempfile.TemporaryDirectory() as folder:
                records, said = extract(page, fullest[:count], Path(folder))
            missed = [wanted for wanted in truth if not any(is_same(found, wanted) for found in records)]
            is_right = is_same(records, truth)
            right[count] += is_right
            print(
                f"{page.stem:16} from {count}: {'right' if is_right else 'wrong'}, "
                f"{len(truth) - len(missed)} of {len(truth)} records among {len(records)}"
            )
            if options.verbose and not is_right:
                extra = [found for found in records if not any(is_same(found, wanted) for wanted in truth)]
                print(said, f"missed: {missed[:3]}", f"extra: {extra[:3]}", sep="\n")
    for count in options.examples:
        print(f"from {count}: {right[count]} of {len(pages)} listings are right")


if __name__ == "__main__":
    main()
