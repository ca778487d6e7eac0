"""`scrapeflow repair`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from scrapeflow.cli.params import add_set_option
from scrapeflow.config.load import load_config
from scrapeflow.core.errors import ConfigError
from scrapeflow.learn.print_config import inline
from scrapeflow.repair.config_repair import ConfigRepair
from scrapeflow.repair.edits import read_text
from scrapeflow.repair.findings import PathChange
from scrapeflow.values.text import printable
from scrapeflow.writers.file import writing
from scrapeflow.writers.staged_file import replace_content


def _parse(arguments: list[str]) -> Namespace:
    parser = ArgumentParser(
        "scrapeflow repair",
        description="Print the config with new paths for the fields that no longer work on these inputs.",
    )
    parser.add_argument("config", metavar="CONFIG", help="a JSON file")
    parser.add_argument(
        "inputs", metavar="INPUT", nargs="*", help='a file, folder, glob or URL; or else "start"'
    )
    parser.add_argument(
        "--from",
        dest="earlier",
        metavar="FILE",
        help="earlier good records: JSON, JSON Lines, CSV or a database (default: the config's output)",
    )
    parser.add_argument("--write", action="store_true", help="change the config in place")
    parser.add_argument("--page", metavar="NAME", help='the block of "pages" to repair')
    add_set_option(parser)
    parser.add_argument("--debug", action="store_true", help="print tracebacks")
    return parser.parse_intermixed_args(arguments)


def _lines(change: PathChange) -> Iterator[str]:
    proposal = change.proposal
    filters = [*proposal.added, *(own.written for own in proposal.kept)]
    yield change.label
    yield f"  old: {inline(change.branch.written)}"
    yield f"  new: {inline([proposal.start, *filters] if filters else proposal.start)}"
    yield f"  gives: {change.evidence}"


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    config = load_config(options.config, with_writer=True, params=dict(options.params))
    if config.path is None:
        raise ConfigError("repair takes the name of a config's file")
    old, encoding = read_text(config.path)
    repair = ConfigRepair(config, old, options.inputs, options.page)
    findings, text = repair.repair(options.earlier), repair.text
    if not options.write:
        print(text, end="" if text.endswith("\n") else "\n")
    elif text != old:
        with writing(config.path):
            replace_content(os.path.realpath(config.path), text.encode(encoding))
    lines = [line for change in findings.changes for line in _lines(change)]
    lines += [f"warning: {note}" for note in findings.notes]
    lines += [f'warning: can\'t repair "{name}": {reason}' for name, reason in findings.failures.items()]
    for line in lines if findings.changes or findings.failures else [*lines, "nothing needs repair"]:
        print(printable(line), file=sys.stderr)
    return 3 if findings.failures else 0
