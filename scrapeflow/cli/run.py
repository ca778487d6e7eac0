"""`scrapeflow run`."""

import sys
from argparse import ArgumentParser, HelpFormatter, Namespace
from contextlib import suppress
from functools import partial

# Deep among other imports it takes 3 ms longer, as Python then maps and frees memory for its calls' frames.
import msgspec  # noqa: F401

from scrapeflow.cli.params import add_set_option
from scrapeflow.cli.progress import ProgressBar
from scrapeflow.cli.report_file import ReportFile
from scrapeflow.cli.url_list import listed_urls
from scrapeflow.config.load import load_config
from scrapeflow.core.builtins import WRITER_BY_SUFFIX
from scrapeflow.core.errors import RunError, ScrapeflowError
from scrapeflow.core.report import Report
from scrapeflow.core.secrets import redact
from scrapeflow.pipeline.run import Run
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.sources.overlap import OverlapError
from scrapeflow.values.json import encode_json
from scrapeflow.values.text import printable

_WIDEST_CHANGE = 300


def _parse(arguments: list[str]) -> Namespace:
    parser = ArgumentParser(
        "scrapeflow run",
        usage="scrapeflow [run] CONFIG [INPUT ...] [-o TARGET] [OPTIONS]",
        description="Read the inputs as the config says, and write their records.",
        # To ask for the terminal's width, argparse would import shutil, and with it three compressors.
        formatter_class=partial(HelpFormatter, width=78),
    )
    parser.add_argument("config", metavar="CONFIG", help="a JSON file")
    parser.add_argument(
        "inputs",
        metavar="INPUT",
        nargs="*",
        help='a file, folder, glob, URL, or - for standard input (default: the config\'s "start")',
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="TARGET",
        action="append",
        help=f"a file ({' '.join(WRITER_BY_SUFFIX)}), a database URL, or - for standard output; "
        "may be given several times",
    )
    parser.add_argument(
        "--mode", help="append (the default) or replace; for a table with a key, also upsert, ignore or sync"
    )
    parser.add_argument(
        "--changes",
        metavar="FILE",
        help="append a JSON line for each row that is inserted, updated or removed",
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="show the counts and the first changes, but commit nothing"
    )
    parser.add_argument(
        "--now",
        metavar="TIME",
        help="the run's time, for $now and the history, such as 2025-07-04T02:00; with no offset, it is "
        "in the config's timezone or else in UTC",
    )
    add_set_option(parser)
    parser.add_argument("--urls", metavar="FILE", help="more inputs: a file, or -, with one URL a line")
    parser.add_argument(
        "--jobs", metavar="N", type=int, help="worker processes (default: up to one per core)"
    )
    parser.add_argument("--cluster", metavar="ADDRESS", help="work on the Dask cluster with this scheduler")
    parser.add_argument("--limit", metavar="N", type=int, help="stop after N records")
    parser.add_argument("--report", metavar="FILE", help="write the counts, fill rates and any error as JSON")
    parser.add_argument(
        "-q",
        "--quiet",
        action="store_true",
        help="print only errors and warnings, with no progress or summary",
    )
    parser.add_argument("--debug", action="store_true", help="print tracebacks, also those of plugins")
    return parser.parse_intermixed_args(arguments)


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    report, warns, report_file = Report(), True, ReportFile(options.report)
    try:
        config = load_config(
            options.config,
            options.output or (),
            mode=options.mode,
            changes=options.changes,
            now=options.now,
            dry_run=options.dry_run,
            params=dict(options.params),
        )
        is_quiet = options.quiet or bool(config.crawl and not config.crawl.settings.verbose)
        warns = not config.crawl or config.crawl.settings.warnings
        run = Run(
            CheckedConfig(config),
            options.inputs + (listed_urls(options.urls) if options.urls else []),
            jobs=options.jobs,
            limit=options.limit,
            cluster=options.cluster,
            is_command=True,
            also_written=report_file.written,
        )
        report = run.report
        report_file.begin()
        with ProgressBar(shown=not is_quiet and sys.stderr.isatty()) as bar:
            run.finish(bar.update)
    except OverlapError:
        raise
    except BaseException as error:
        report.error = str(error) if isinstance(error, ScrapeflowError) else type(error).__name__
        with suppress(RunError):
            report_file.save(report)
        # A script that was refused may be why a page has no records.
        _warn(report.warnings if warns else [])
        if isinstance(error, BrokenPipeError | SystemExit):
            raise RunError(f"a plugin or library ended the run: {error!r}") from error
        raise
    # The run is committed, so nothing from here on may change its exit status.
    try:
        report_file.save(report)
    except RunError as error:
        _warn([str(error)])
    is_quiet |= report.stdout_closed and not report.rejected
    if warns:
        _warn(report.warnings + [f"rejected {reject}" for reject in report.first_rejects[:3] if not is_quiet])
    if not is_quiet:
        _tell(report.summary())
        if options.dry_run:
            _tell_dry_run(report)
    return report.exit_status


def _tell_dry_run(report: Report) -> None:
    for change in report.first_changes:
        values = " -> ".join(encode_json(fields).decode() for fields in (change.old, change.new) if fields)
        line = f"  {change.change} {change.table} {encode_json(change.key).decode()}: {values}"
        _tell(printable(redact(line))[:_WIDEST_CHANGE])
    _tell("this was a dry run, so nothing was written")


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        _tell(f"warning: {printable(redact(warning))}")


def _tell(line: str) -> None:
    with suppress(OSError):
        print(line, file=sys.stderr)
