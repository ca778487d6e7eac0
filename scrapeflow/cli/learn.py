"""`scrapeflow learn`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from scrapeflow.core.document import Document
from scrapeflow.core.encoding import codec_name
from scrapeflow.core.errors import ConfigError, RunError
from scrapeflow.learn.examples import Example, read_examples, records_of_options
from scrapeflow.learn.inputs import read_documents
from scrapeflow.learn.learner import Learner, LearntConfig
from scrapeflow.learn.print_config import config_text
from scrapeflow.values.text import printable


def _parse(arguments: list[str]) -> Namespace:
    parser = ArgumentParser(
        "scrapeflow learn",
        description="Print a config that gives the values you want. For a CSV, a workbook or a table, "
        "give no examples, and it is drafted from the header.",
    )
    parser.add_argument("first", metavar="PAGE", help="a saved page, an EXAMPLES.json, or a table's file")
    parser.add_argument("more", metavar="PAGE", nargs="*", help="unlabelled pages, to choose between paths")
    parser.add_argument(
        "-e",
        "--example",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="a value as the first page shows it, or NAME:=JSON; give every name twice for a listing",
    )
    parser.add_argument("--encoding", metavar="NAME", help="the encoding of the files")
    parser.add_argument("--debug", action="store_true", help="print tracebacks")
    return parser.parse_intermixed_args(arguments)


def _learn(options: Namespace) -> LearntConfig:
    try:
        encoding = options.encoding and codec_name(options.encoding)
    except ValueError as error:
        raise ConfigError(f"--encoding: {error}") from None
    if options.example:
        examples = [Example(options.first, records_of_options(options.example))]
    elif options.first.lower().endswith(".json"):
        examples = read_examples(options.first)
        if not any(example.records for example in examples):
            raise ConfigError(f'no page of {options.first} has "records"; give the values that you want')
    else:
        from scrapeflow.learn.tables.draft import draft

        return draft(list(read_documents([options.first, *options.more], encoding, ["csv", "excel", "html"])))
    pages: dict[str, tuple[Example, Document]] = {}
    for example in [*examples, *map(Example, options.more)]:
        documents = list(read_documents([example.file], encoding, ["html"]))
        if example.records and len(documents) > 1:
            raise ConfigError(f"{example.file} is several files; name the page that the examples are from")
        for document in documents:
            # A folder of unlabelled pages may hold the example pages too.
            key = os.path.realpath(document.source)
            earlier = pages[key][0].records if key in pages else []
            pages[key] = Example(document.source, [*earlier, *example.records]), document
    documents = [replace(document, number=n) for n, (_, document) in enumerate(pages.values())]
    return Learner([example for example, _ in pages.values()], documents).learn()


def main(arguments: list[str]) -> int:
    result = _learn(_parse(arguments))
    failures = [f'can\'t learn "{name}": {reason}' for name, reason in result.failures.items()]
    if not result.config:
        raise RunError("\n".join(failures))
    print(config_text(result.config))
    for warning in [*result.notes, *failures]:
        print(f"warning: {printable(warning)}", file=sys.stderr)
    return 3 if failures else 0
