"""A checked config: its plan for each kind of input, and its writer."""

import re
from dataclasses import replace
from itertools import filterfalse
from typing import TYPE_CHECKING, Any

from scrapeflow.config.model import Choice, Config
from scrapeflow.core import registry
from scrapeflow.core.builtins import READER_BY_SUFFIX
from scrapeflow.core.errors import ConfigError, Problem, did_you_mean
from scrapeflow.core.media import reader_by_start, reader_by_suffix
from scrapeflow.core.shape import Shape
from scrapeflow.core.writer import Job, Writer
from scrapeflow.plan.compiler import compile_plan
from scrapeflow.plan.plan import Plan
from scrapeflow.plan.plugins import build_plugin

if TYPE_CHECKING:
    from scrapeflow.crawl.login import LoginForm

# In a folder these are inputs only for a reader of their kind, and with no reader named, only if
# nothing else is. Any other file may be data, so it is read, or fails loudly.
_OFTEN_BESIDE_DATA = frozenset(
    ".css .js .mjs .map .download .png .jpg .jpeg .gif .webp .avif .svg .ico .bmp .woff .woff2 .ttf "
    ".otf .eot .mp3 .mp4 .webm .pdf .doc .docx .parquet .md .txt .json .xml .py .pyc "
    ".sh .log .db .sqlite .sqlite3 .db-journal .db-wal .db-shm .bak .tmp .part .crdownload".split()
)
_COMMON_READERS = ("html", "csv", "json", "xml")
_SIGNS_OF_MARKUP = r"""['"](css:|xpath:|pattern:|[.]?//|@\w|innerText|attrib_)|\[@|table/tr"""


class CheckedConfig:
    def __init__(self, config: Config) -> None:
        self.config = config
        self._problems = list(config.problems)
        self._plans: dict[str, Plan | ConfigError] = {}
        for number, name in enumerate(config.settings.plugins):
            try:
                registry.load_module(name, config.folder)
            except ValueError as error:
                self._problems.append(Problem(f"plugins[{number}]", str(error)))

    def __reduce__(self) -> tuple[Any, ...]:
        # Compiled paths don't pickle, so another process compiles its own.
        return CheckedConfig, (self.config,)

    def reader_for(self, suffix: str) -> str | None:
        """The key of a file's plan; None if only its content can tell."""
        return "" if self.config.reader else reader_by_suffix(suffix)

    def reader_by_content(self, start: bytes) -> str:
        """For an input with no telling suffix, such as standard input."""
        if not start.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):
            return self.likeliest_reader()
        return reader_by_start(start) or "csv"

    def plan(self, reader: str) -> Plan:
        """The plan for the config's reader or, if it names none, for this one; or ConfigError."""
        key = "" if self.config.reader else reader
        if key not in self._plans:
            try:
                self._plans[key] = compile_plan(self.config, self.config.reader or Choice(reader, {}))
            except ConfigError as error:
                self._plans[key] = error
        if isinstance(plan := self._plans[key], ConfigError):
            raise plan
        return plan

    def wanted_suffixes(self, present: set[str]) -> set[str]:
        """Of the suffixes in one folder or archive, those of the inputs."""
        readable = {suffix for suffix in present - _OFTEN_BESIDE_DATA if self._can_read(suffix)}
        if self.config.reader or not readable:
            readable |= {suffix for suffix in present & _OFTEN_BESIDE_DATA if self._can_read(suffix)}
        return readable

    def _can_read(self, suffix: str) -> bool:
        reader = self.reader_for(suffix)
        if reader is None:
            return suffix not in _OFTEN_BESIDE_DATA
        try:
            suffixes = self.plan(reader).reader.suffixes
        except ConfigError:
            return False
        is_of_another_kind = suffix in _OFTEN_BESIDE_DATA or suffix in READER_BY_SUFFIX
        return suffix in suffixes or not suffixes or not is_of_another_kind

    def likeliest_reader(self) -> str:
        """With no input to go by: the reader that the config seems to be written for."""
        # Any text is a valid column name, so a faulty HTML config would pass as one for CSV.
        if self.has_markup_paths:
            return "html"
        return self._fitting_reader() or min(_COMMON_READERS, key=self._fault_count)

    def best_reader(self, *, with_writer: bool) -> str:
        """The likeliest that suits the writer too: `id` is a list in HTML, but can be a key in JSON."""
        if self.config.reader or self.has_markup_paths or not with_writer:
            return self.likeliest_reader()
        faults = {}
        for reader in filterfalse(self._fault_count, _COMMON_READERS):
            problems: list[Problem] = []
            self._writer(self.plan(reader), False, problems)
            if not problems:
                return reader
            faults[reader] = len(problems)
        return min(faults, key=faults.__getitem__, default=self.likeliest_reader())

    def _fitting_reader(self) -> str | None:
        return next((reader for reader in _COMMON_READERS if not self._fault_count(reader)), None)

    def _fault_count(self, reader: str) -> int:
        try:
            self.plan(reader)
        except ConfigError as error:
            return len(error.problems)
        return 0

    @property
    def has_markup_paths(self) -> bool:
        return bool(re.search(_SIGNS_OF_MARKUP, repr(self.config.block)))

    def login_form(self, problems: list[Problem]) -> "LoginForm | None":
        if not (self.config.crawl and self.config.crawl.settings.login):
            return None
        from scrapeflow.crawl.login import LoginForm

        html = compile_plan(
            replace(self.config, block={"imports": {"page": "."}}, result=None), Choice("html", {})
        )
        return LoginForm(self.config.crawl.settings.login, html.reader, problems)

    def fits_no_reader(self) -> bool:
        """Whether the config has faults whatever the input, so that there is no need to wait for one."""
        return bool(self._problems) or self._fitting_reader() is None

    def check(
        self, readers: list[str], *, with_writer: bool, one_file: bool = False
    ) -> tuple[Plan, Writer | None]:
        """The first reader's plan and the writer; ConfigError with every fault if there is any."""
        problems, plans = list(self._problems), []
        for reader in readers or [self.best_reader(with_writer=with_writer)]:
            try:
                plans.append(self.plan(reader))
            except ConfigError as error:
                problems += error.problems
        writer = self._writer(plans[0] if plans else None, one_file, problems) if with_writer else None
        self.login_form(problems)
        if plans:
            self._check_expectations(plans[0].shape, problems)
        if any(plan.shape != plans[0].shape for plan in plans):
            problems.append(
                Problem("reader", f"the inputs need different readers ({', '.join(readers)}); name one")
            )
        if problems:
            raise ConfigError(dict.fromkeys(problems))
        return plans[0], writer

    def _writer(self, plan: Plan | None, one_file: bool, problems: list[Problem]) -> Writer | None:
        config, settings = self.config, self.config.settings
        job = plan and Job(
            plan.shape,
            config.name,
            single_record=one_file and plan.one_record_per_document and not config.always_array,
            checkpoint=settings.checkpoint,
            has_rejects=settings.rejects is not None,
        )
        writer: Writer | None = build_plugin("writer", config.writer, config.folder, problems, job)
        if settings.checkpoint and config.writer.options.get("mode") == "replace":
            problems.append(
                Problem("checkpoint", 'it commits as it goes, so it can\'t go with "mode": "replace"')
            )
        elif settings.checkpoint and writer and not writer.can_checkpoint:
            problems.append(Problem("checkpoint", "this writer can't keep checkpoints"))
        return writer

    def _check_expectations(self, shape: Shape, problems: list[Problem]) -> None:
        expect, known = self.config.settings.expect, field_labels(shape)
        for name in expect.filled if expect else ():
            if name not in known:
                problems.append(
                    Problem(f"expect.filled.{name}", f"there is no such field{did_you_mean(name, known)}")
                )


def field_labels(shape: Shape) -> list[str]:
    """Every field's name, with `block.field` for those of nested blocks."""
    return [
        label
        for name, inner in shape.fields.items()
        for label in (name, *(f"{name}.{n}" for n in field_labels(inner)))
    ]
