"""`scrapeflow learn`."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from scrapeflow.core.columns import as_lists
from scrapeflow.core.document import Document
from scrapeflow.core.encoding import codec_name
from scrapeflow.core.errors import ConfigError, RunError
from scrapeflow.core.media import reader_of
from scrapeflow.learn.discover.draft import discover, start_of
from scrapeflow.learn.discover.json_examples import learn_from_json
from scrapeflow.learn.examples import Example, read_examples, records_of_options
from scrapeflow.learn.inputs import InputLoader
from scrapeflow.learn.learner import Learner, LearntConfig
from scrapeflow.learn.paging import with_next
from scrapeflow.learn.print_config import config_text
from scrapeflow.values.links import is_url
from scrapeflow.values.text import printable


def _parse(arguments: list[str]) -> Namespace:
    parser = ArgumentParser(
        "scrapeflow learn",
        description="Print a config for a page, a JSON reply, a CSV file or a workbook. With no examples, "
        "it finds the records, their fields and the next page.",
    )
    parser.add_argument("first", metavar="PAGE", help="an address, a file, or an EXAMPLES.json")
    parser.add_argument("more", metavar="PAGE", nargs="*", help="unlabelled pages, to choose between paths")
    parser.add_argument(
        "-e",
        "--example",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="a value as the first page shows it, or NAME:=JSON; repeat every name for a further record",
    )
    parser.add_argument("--listing", metavar="N", type=int, help="another of the listings that it found")
    parser.add_argument("--encoding", metavar="NAME", help="the encoding of the files")
    parser.add_argument("--debug", action="store_true", help="print tracebacks")
    return parser.parse_intermixed_args(arguments)


def _is_examples_file(name: str) -> bool:
    """Other JSON is data to learn from. What can't be read is left for `read_examples` to report."""
    if is_url(name) or not name.lower().endswith(".json"):
        return False
    try:
        with open(name, "rb") as file:
            written = json.load(file)
    except (OSError, ValueError, RecursionError):
        return True
    entries = [entry for entry in as_lists([written])[0] if isinstance(entry, dict)]
    return not written or any(
        str(entry.get("file")).lower().endswith((".html", ".htm")) or {"file", "records"} <= entry.keys()
        for entry in entries
    )


def _learnt(examples: list[Example], documents: list[Document]) -> LearntConfig:
    if reader_of(documents[0]) in ("json", "jsonl"):
        return learn_from_json(examples, documents)
    result = Learner(examples, documents).learn()
    in_scripts = learn_from_json(examples, documents) if result.failures else result
    return in_scripts if len(in_scripts.failures) < len(result.failures) else result


def _with_examples(examples: list[Example], loader: InputLoader) -> LearntConfig:
    pages: dict[str, tuple[Example, Document]] = {}
    for example in examples:
        documents = [own.document for own in loader.inputs(example.file, ["html"])]
        if example.records and len(documents) > 1:
            raise ConfigError(f"{example.file} is several files; name the page that the examples are from")
        for document in documents:
            # A folder of unlabelled pages may hold the example pages too.
            key = os.path.realpath(document.source)
            earlier = pages[key][0].records if key in pages else []
            pages[key] = Example(document.source, [*earlier, *example.records]), document
    examples = [example for example, _ in pages.values()]
    documents = [replace(document, number=n) for n, (_, document) in enumerate(pages.values())]

    def learn_with(page: Document) -> LearntConfig:
        return _learnt([*examples, Example(page.source)], [*documents, replace(page, number=len(documents))])

    result = with_next(_learnt(examples, documents), documents, loader.fetch, learn_with)
    return replace(result, config=result.config and start_of(documents[0]) | result.config)


def _learn(options: Namespace) -> tuple[LearntConfig, list[str]]:
    try:
        encoding = options.encoding and codec_name(options.encoding)
    except ValueError as error:
        raise ConfigError(f"--encoding: {error}") from None
    examples = []
    if options.example:
        examples = [Example(options.first, records_of_options(options.example))]
    elif _is_examples_file(options.first):
        examples = read_examples(options.first)
        if not any(example.records for example in examples):
            raise ConfigError(f'no page of {options.first} has "records"; give the values that you want')
    if examples and options.listing is not None:
        raise ConfigError("--listing is for learning without examples; these already say which is meant")
    names = [options.first, *options.more]
    with InputLoader(names, encoding) as loader:
        if examples:
            return _with_examples([*examples, *map(Example, options.more)], loader), []
        inputs = [own for name in names for own in loader.inputs(name, ["csv", "excel", "html"])]
        return discover(inputs, options.listing, loader.fetch)


def main(arguments: list[str]) -> int:
    result, listings = _learn(_parse(arguments))
    failures = [f'can\'t learn "{name}": {reason}' for name, reason in result.failures.items()]
    if not result.config:
        raise RunError("\n".join(failures))
    print(config_text(result.config))
    if listings:
        print("The config reads the one marked *; --listing N picks another:", file=sys.stderr)
        print("\n".join(map(printable, listings)), file=sys.stderr)
    for warning in [*result.notes, *failures]:
        print(f"warning: {printable(warning)}", file=sys.stderr)
    return 3 if failures else 0
