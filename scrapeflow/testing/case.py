"""One folder of `scrapeflow test`."""

import json
import multiprocessing
import os
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import chdir
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

from scrapeflow.config.choices import Choice
from scrapeflow.config.crawl import Crawl
from scrapeflow.config.environment import Unset
from scrapeflow.config.load import load_config, read_config
from scrapeflow.config.model import Config
from scrapeflow.core.errors import ConfigError, Problem, RunError, ScrapeflowError
from scrapeflow.core.options import Options, changed
from scrapeflow.core.writer import Encoder, Writer
from scrapeflow.http.options import HttpOptions
from scrapeflow.pipeline.run import Run
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.testing.differences import differences
from scrapeflow.values.links import is_url
from scrapeflow.writers.json import JsonLinesWriter

CONFIG, INPUT, EXPECTED = "config.json", "input", "expected.json"
NOW = "2025-01-01T00:00:00Z"


class Verdict(NamedTuple):
    status: Literal["passed", "failed", "updated", "skipped"]
    details: list[str]
    params: Collection[str] = ()
    """The names that the config declares."""


class _LineCollectorOptions(Options):
    lines: Any


class _LineCollector(Writer):
    """Keeps the records as lines of JSON."""

    Options = _LineCollectorOptions

    can_dry_run = True

    def encoder(self) -> Encoder:
        return JsonLinesWriter(JsonLinesWriter.Options(), self.job).encoder()

    def write(self, encoded: bytes, /) -> None:
        self.options.lines[self.job.name] += bytes(encoded).splitlines()


def find_cases(root: str) -> Iterator[str]:
    """The folders in and below this one that have a config. A case's inputs are not searched."""
    for folder, inner, files in os.walk(root):
        inner[:] = sorted(name for name in inner if name[0] != "." and (name != INPUT or CONFIG not in files))
        if CONFIG in files:
            yield os.path.normpath(folder)


def run_case(folder: str, params: Mapping[str, str], *, update: bool) -> Verdict:
    """In a process of its own, so that one case's plugins and modules can't stand in for another's."""
    method = "fork" if "fork" in multiprocessing.get_all_start_methods() else None
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as process:
        try:
            return process.submit(_verdict, folder, params, update).result()
        except BrokenExecutor:
            return Verdict("failed", ["its process died"])


def _verdict(folder: str, params: Mapping[str, str], update: bool) -> Verdict:
    names: Collection[str] = list(params)
    with chdir(folder):
        try:
            if _is_only_a_base():
                return Verdict("skipped", [f'it has no {INPUT}/, "start" or {EXPECTED}'])
            config = load_config(CONFIG, with_writer=False, now=NOW, params=params, shares_params=True)
            names = list(config.params)
            text, notes = _records(config)
            verdict = _compared(text, update)
            return Verdict(verdict.status, verdict.details + notes, names)
        except (ScrapeflowError, OSError) as error:
            return Verdict("failed", str(error).split("\n"), names)


def _is_only_a_base() -> bool:
    if os.path.exists(INPUT) or os.path.exists(EXPECTED):
        return False
    return "start" not in read_config(CONFIG, []).written


def _compared(text: str, update: bool) -> Verdict:
    try:
        expected = _parsed(Path(EXPECTED).read_bytes())
    except FileNotFoundError:
        found = [f"there is no {EXPECTED}" + "; --update writes it" * (not update)]
    except ValueError as error:
        found = [f"{EXPECTED} is not JSON: {error}"]
    else:
        found = list(differences(expected, _parsed(text)))
    if found and update:
        Path(EXPECTED).write_bytes(text.encode())
    return Verdict("passed" if not found else "updated" if update else "failed", found)


def _parsed(text: str | bytes) -> Any:
    return json.loads(text, parse_float=Decimal)


def _records(config: Config) -> tuple[str, list[str]]:
    """The records as JSON, and notes on the run. With `pages` they are an object with a list for each."""
    lines: dict[str, list[bytes]] = {name: [] for name in config.pages or [config.name]}
    with TemporaryDirectory() as scratch:
        report = Run(CheckedConfig(_isolated(config, lines, scratch)), _inputs(config)).finish()
    lists = {name: (b"[\n%b\n]" % b",\n".join(own)).decode() if own else "[]" for name, own in lines.items()}
    # A page that is missing from the cache is no result to compare, or to keep.
    if missing := report.rejects_by_code["not_cached"]:
        raise RunError(f'pages that are not in the "cache" of "http": {missing}; run the config to fill it')
    notes = [f"{report.rejected} rejected, first {first}" for first in report.first_rejects[:1]]
    if not config.pages:
        return lists[config.name] + "\n", notes
    members = (f"{json.dumps(name, ensure_ascii=False)}: {text}" for name, text in lists.items())
    return "{\n" + ",\n".join(members) + "\n}\n", notes


def _inputs(config: Config) -> list[str]:
    """None where the config's `start` can be read without a server."""
    start = config.crawl.start_names() if config.crawl else []
    http = config.crawl and config.crawl.settings.http
    if start and ((http and http.cache) or not any(map(is_url, start))):
        return []
    if not os.path.isdir(INPUT):
        advice = '; to test its "start", name a "cache" in "http" and run it once' * bool(start)
        raise ConfigError(f"there is no folder {INPUT}/{advice}")
    return [INPUT]


def _matters(problem: Problem) -> bool:
    """The variables in the names of outputs need not be set. Those of requests choose the cache's pages."""
    return not (isinstance(problem, Unset) and problem.place.endswith(("rejects", "changes")))


def _isolated(config: Config, lines: dict[str, list[bytes]], scratch: str) -> Config:
    """The config for a dry run that sends no request, and puts each block's records into `lines`."""
    rejects = config.settings.rejects and os.path.join(scratch, "rejects.jsonl")
    crawl = config.crawl or Crawl()
    http = crawl.settings.http or HttpOptions()
    http = changed(http, offline=True, cache=http.cache or os.path.join(scratch, "cache"))
    return replace(
        config,
        block=changed(config.block, skip_stored=None),
        pages={name: changed(block, skip_stored=None) for name, block in config.pages.items()},
        settings=changed(config.settings, rejects=rejects, changes=None, checkpoint=False),
        writers=[Choice(_LineCollector, {"lines": lines})],
        crawl=replace(crawl, settings=changed(crawl.settings, http=http)),
        dry_run=True,
        problems=list(filter(_matters, config.problems)),
    )
