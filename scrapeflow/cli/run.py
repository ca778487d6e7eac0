"""`scrapeflow run`."""

import os
import sys
from argparse import ArgumentParser, Namespace

from scrapeflow.cli.progress import ProgressBar
from scrapeflow.config.load import load_config
from scrapeflow.core.errors import ConfigError, ScrapeflowError
from scrapeflow.core.report import Report
from scrapeflow.core.secrets import redact
from scrapeflow.pipeline.run import Run
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.values.text import printable


def _parse(arguments: list[str]) -> Namespace:
    parser = ArgumentParser("scrapeflow run", description="Import the inputs as the config says.")
    parser.add_argument("config", metavar="CONFIG", help="a JSON file")
    parser.add_argument(
        "inputs",
        metavar="INPUT",
        nargs="*",
        help="a file, folder, glob, URL or -; .gz and .zip open by themselves",
    )
    parser.add_argument(
        "-o", "--output", metavar="TARGET", help="x.json, x.jsonl, x.csv, x.py, x.db, a database URL, or -"
    )
    parser.add_argument("--jobs", metavar="N", type=int, help="worker processes (default: one per core)")
    parser.add_argument("--cluster", metavar="ADDRESS", help="work on the Dask cluster with this scheduler")
    parser.add_argument("--limit", metavar="N", type=int, help="stop after N records")
    parser.add_argument("--report", metavar="FILE", help="write the run's counts and findings as JSON")
    parser.add_argument("-q", "--quiet", action="store_true", help="print no progress and no summary")
    parser.add_argument("--debug", action="store_true", help="print tracebacks")
    return parser.parse_intermixed_args(arguments)


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    report, warns = Report(), True
    others = filter(None, [options.config, options.output, *options.inputs])
    if options.report and os.path.abspath(options.report) in map(os.path.abspath, others):
        raise ConfigError(f"--report would overwrite {options.report}; give it a file of its own")
    try:
        if options.report:
            # Fails now rather than after the commit, and a killed run leaves no older run's success.
            _save(Report(error="the run has not finished"), options.report)
        config = load_config(options.config, options.output)
        is_quiet = options.quiet or bool(config.crawl and not config.crawl.settings.verbose)
        warns = not config.crawl or config.crawl.settings.warnings
        run = Run(
            CheckedConfig(config),
            options.inputs,
            jobs=options.jobs,
            limit=options.limit,
            cluster=options.cluster,
            is_command=True,
        )
        report = run.report
        with ProgressBar(shown=not is_quiet and sys.stderr.isatty()) as bar:
            run.finish(bar.update)
    except ScrapeflowError as error:
        report.error = str(error)
        # A script that was refused may be why a page has no records.
        _warn(report.warnings if warns else [])
        raise
    finally:
        if options.report:
            _save(report, options.report)
    if warns:
        _warn(report.warnings + [f"rejected {reject}" for reject in report.first_rejects[:3] if not is_quiet])
    if not is_quiet:
        print(report.summary(), file=sys.stderr)
    return report.exit_status


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        print(f"warning: {printable(redact(warning))}", file=sys.stderr)


def _save(report: Report, path: str) -> None:
    import json

    from scrapeflow.writers.file import writing

    with writing(path), open(path, "w", encoding="utf-8") as file:
        file.write(json.dumps(report.as_json(), indent=2) + "\n")
