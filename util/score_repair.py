"""Scores `scrapeflow repair`: python util/score_repair.py KIND INPUT...

util/repair_cases.py says what the kinds and their inputs are. A field is right if 90% of its values are the
wanted ones, letter for letter. It is given up if the repair names it as such, or if it gives nothing.
"""

import json
import re
import sys
import tempfile
import zlib
from argparse import ArgumentParser
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

import repair_cases
import theme_cases
from repair_cases import column, command

KINDS = repair_cases.KINDS | theme_cases.KINDS


def is_set_aside(source):
    """A third of the inputs. docs/repair.md says in which cases nothing was tuned on them."""
    name = source.name if source.is_dir() else f"{source.parent.name}/{source.name}"
    return zlib.crc32(name.encode()) % 3 == 0


def verdict(values, wanted):
    if not any(values):
        return "given up"
    shared = Counter(values) & Counter(wanted)
    return "right" if shared.total() >= 0.9 * max(len(values), len(wanted)) else "wrong"


def folded(values):
    return ["".join(value.casefold().split()) for value in values]


def score(case):
    """For each field: its name, its verdicts, the details, and whether the page has it."""
    config, pages = case / "config.json", sorted(case.glob("*.html"))
    text, messages = command("repair", config, *pages, "--from", case / "earlier.json")
    print(*(f"{case.name} {line}" for line in messages.splitlines(True) if line.startswith("error:")), end="")
    failures = dict(re.findall(r'can\'t repair "(.*?)": (.*)', messages))
    old = json.loads(config.read_text())
    new = json.loads(text) if text else old
    for field, (unrepaired, wanted) in json.loads((case / "values.json").read_text()).items():
        values = [] if field in failures else column(new, field, pages)
        chain = failures.get(field) or failures.get("each") or new.get("imports", {}).get(field)
        details = f"{values[:2]!s:.90} ({len(values)}) for {wanted[:2]!s:.90} ({len(wanted)}): {chain!s:.200}"
        verdicts = {
            "unrepaired": verdict(unrepaired, wanted),
            "repaired": verdict(values, wanted),
            "case and spaces folded": verdict(folded(values), folded(wanted)),
        }
        yield field, verdicts, details, any(wanted)


def cases(kind, source, cache):
    """The folders of an input's cases. Making them takes longer than repairing them."""
    folder = cache / kind / f"{source.parent.name}-{source.stem}"
    if not folder.exists():
        folder.mkdir(parents=True)
        for number, case in enumerate(KINDS[kind](source, folder)):
            case.save(folder / f"{source.stem}.{number}")
    return sorted(path.parent for path in folder.glob("*/values.json"))


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("inputs", type=Path, nargs="+")
    parser.add_argument("--set-aside", action="store_true", help="the other third of the inputs")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the cases for the next time")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each field that misses")
    options = parser.parse_args()
    counts = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as scratch:
        for source in (own for own in options.inputs if is_set_aside(own) == options.set_aside):
            for case in cases(options.kind, source, options.cache or Path(scratch)):
                for field, verdicts, details, is_there in score(case):
                    for name, own in verdicts.items():
                        counts[name if is_there else f"gone, {name}"][own] += 1
                    before, after, _ = verdicts.values()
                    if options.verbose and after != ("right" if is_there else "given up"):
                        print(f"{case.name} {field}: {before}, then {after}: {details}", flush=True)
    for name, own in sorted(counts.items()):
        shares = (f"{own[k] / own.total():.1%} {k} ({own[k]})" for k in ("right", "wrong", "given up"))
        print(f"{name:30}{own.total()} fields:", ", ".join(shares))


if __name__ == "__main__":
    main()
