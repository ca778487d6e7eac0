"""`scrapeflow preview`."""

import shutil
import sys
from argparse import ArgumentParser, Namespace

from scrapeflow.cli.params import add_set_option
from scrapeflow.config.load import load_config
from scrapeflow.core.errors import RunError
from scrapeflow.preview.run import run_preview
from scrapeflow.preview.summaries import summarise
from scrapeflow.preview.terminal import as_text
from scrapeflow.sources.overlap import WrittenFile


def _parse(arguments: list[str]) -> Namespace:
    parser = ArgumentParser(
        "scrapeflow preview",
        description="Show the first records and what each path matched. No output is touched.",
    )
    parser.add_argument("config", metavar="CONFIG", help="a JSON file")
    parser.add_argument("inputs", metavar="INPUT", nargs="*", help="a file, folder, glob, URL or -")
    parser.add_argument("--page", metavar="NAME", help='the block of "pages" to show')
    parser.add_argument("--html", metavar="FILE", help="also write a page with the matches outlined")
    parser.add_argument(
        "--limit", metavar="N", type=int, default=10, help="the records to show (default: 10)"
    )
    add_set_option(parser)
    parser.add_argument("--debug", action="store_true", help="print tracebacks")
    return parser.parse_intermixed_args(arguments)


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    page_file = [WrittenFile(options.html, "the page of --html")] if options.html else []
    config = load_config(options.config, with_writer=False, params=dict(options.params))
    preview = run_preview(config, options.inputs, options.limit, page_file, options.page)
    if not preview.traces and preview.rejects:
        raise RunError(str(preview.rejects[0]))
    summaries = summarise(preview)
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    print("\n".join(as_text(preview, summaries, options.limit, width)))
    if options.html:
        from scrapeflow.preview.page import as_page
        from scrapeflow.writers.file import writing

        page = as_page(preview, summaries, options.limit)
        with writing(options.html), open(options.html, "w", encoding="utf-8", errors="replace") as file:
            file.write(page)
    return 3 if preview.rejects else 0 if preview.rows or preview.skipped else 1
