"""A checked config: its plan for each kind of input, and its writer."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from scrapeflow.config.choices import Choice
from scrapeflow.config.model import Config
from scrapeflow.core import registry
from scrapeflow.core.builtins import READER_BY_SUFFIX
from scrapeflow.core.errors import ConfigError, Problem, did_you_mean
from scrapeflow.core.media import reader_by_start, reader_by_suffix
from scrapeflow.core.shape import Shape
from scrapeflow.plan.compiler import compile_plan
from scrapeflow.plan.login_paths import LoginPaths, compile_login
from scrapeflow.plan.markup_only import has_only_steps, is_markup_only
from scrapeflow.plan.outputs import Output, build_outputs, combine_outputs
from scrapeflow.plan.plan import Plan

# In a folder these are inputs only for a reader of their kind, and with no reader named, only if
# nothing else is. Any other file may be data, so it is read, or fails loudly.
_OFTEN_BESIDE_DATA = frozenset(
    ".css .js .mjs .map .download .png .jpg .jpeg .gif .webp .avif .svg .ico .bmp .woff .woff2 .ttf "
    ".otf .eot .mp3 .mp4 .webm .pdf .doc .docx .parquet .md .txt .json .xml .py .pyc "
    ".sh .log .db .sqlite .sqlite3 .db-journal .db-wal .db-shm .bak .tmp .part .crdownload".split()
)
_COMMON_READERS = ("html", "csv", "json")


class CheckedConfig:
    """A config with its plans, compiled as they are asked for. Its faults are raised by `check`.

    A plan is asked for by its reader's name, which is "" for the reader that the config names.
    """

    def __init__(self, config: Config) -> None:
        self.config = config
        self._problems = list(config.problems)
        self._plans: dict[str, Plan | ConfigError] = {}
        self._blocks: dict[str, Self] = {}
        plugins = config.top.child("plugins")
        for number, name in enumerate(config.settings.plugins):
            try:
                registry.load_module(name, plugins.folder(config.folder))
            except ValueError as error:
                self._problems.append(plugins.child(number).problem(error))

    def __reduce__(self) -> tuple[Any, ...]:
        # Compiled paths don't pickle, so another process compiles its own.
        return CheckedConfig, (self.config,)

    @property
    def block_names(self) -> list[str]:
        """The names of the blocks that give records; a config without `pages` has one, named ""."""
        config = self.config
        return [name for name in config.pages if config.block_name in ("", name)] or [""]

    def block_for(self, address: str) -> str | None:
        """The first block that matches this URL or file name; None if none does."""
        if not self.config.pages:
            return ""
        name = next((name for name, block in self.config.pages.items() if block.matches(address)), None)
        return name if name in self.block_names else None

    def only_block(self, name: str | None, option: str) -> Self:
        """For a use that takes the records of one block. `option` is how the user names it."""
        names = list(self.config.pages)
        if name is None and len(names) > 1:
            raise ConfigError([Problem("pages", f"choose one of {', '.join(names)} with {option}")])
        if name is not None and name not in names:
            raise ConfigError([Problem("pages", f'there is no block "{name}"{did_you_mean(name, names)}')])
        return type(self)(replace(self.config, block_name=name)) if name else self

    def of_block(self, name: str) -> Self:
        if name and name not in self._blocks:
            self._blocks[name] = type(self)(self.config.of_block(name))
        return self._blocks[name] if name else self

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

    @property
    def keeps_state(self) -> bool:
        """As `Plan.keeps_state`, for a config that has passed `check`."""
        plans = [plan for plan in self._plans.values() if isinstance(plan, Plan)]
        return any(plan.keeps_state for plan in plans) or any(p.keeps_state for p in self._blocks.values())

    def wanted_suffixes(self, present: set[str]) -> set[str]:
        """Of the suffixes in one folder or archive, those of the inputs."""
        if self.config.pages:
            return set().union(*(self.of_block(name).wanted_suffixes(present) for name in self.block_names))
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
        """With no input to go by: the first reader for which the config has the fewest faults."""
        fitting = next(filter(self.fits, self._candidates), None)
        return fitting or min(self._candidates, key=lambda reader: len(self._faults(reader)))

    def best_reader(self, *, with_writer: bool) -> str:
        """The likeliest that suits the writer too: `id` is a list in HTML, but can be a key in JSON."""
        faults: dict[str, list[Problem]] = {}
        for reader in filter(self.fits, self._candidates if with_writer else ()):
            build_outputs(self.config, self.plan(reader), False, faults.setdefault(reader, []))
            if not faults[reader]:
                return reader
        return min(faults, key=lambda reader: len(faults[reader]), default=None) or self.likeliest_reader()

    @property
    def _candidates(self) -> tuple[str, ...]:
        config = self.config
        if config.reader or self.has_markup_paths or has_only_steps(config.block, config.folder):
            return _COMMON_READERS[:1]
        return _COMMON_READERS

    @property
    def has_markup_paths(self) -> bool:
        return is_markup_only(self.config.block, self.config.folder)

    def fits(self, reader: str) -> bool:
        return not self._faults(reader)

    def _faults(self, reader: str) -> list[Problem]:
        try:
            self.plan(reader)
        except ConfigError as error:
            return error.problems
        return []

    def fits_no_reader(self) -> bool:
        """Whether the config has faults whatever the input, so that there is no need to wait for one."""
        return bool(self._problems) or not any(map(self.fits, (*_COMMON_READERS, "xml")))

    @cached_property
    def login(self) -> LoginPaths | None:
        """For a config that has passed `check`."""
        return compile_login(self.config, [])

    def check(self, readers: Mapping[str, str]) -> Plan:
        """The plan, for a use that has no writer and no way to tell the blocks of `pages` apart."""
        if self.config.pages:
            raise ConfigError([Problem("pages", 'this needs a config with one block, under "imports"')])
        return self.plans_and_outputs({"": readers}, with_writer=False)[0][""]

    def plans_and_outputs(
        self, readers: Mapping[str, Mapping[str, str]], *, with_writer: bool, one_file: bool = False
    ) -> tuple[dict[str, Plan], list[Output]]:
        """The plan of each block for its first reader, and the outputs; or ConfigError with every fault.

        `readers` has those that each block's inputs call for, each with the name of an input that does.
        """
        problems, plans, outputs = list(self._problems), {}, []
        for name in self.block_names:
            own, own_problems = self.of_block(name), list[Problem]()
            plan = own._first_plan(readers.get(name, {}), with_writer, own_problems)
            if with_writer:
                outputs += build_outputs(own.config, plan, one_file and not name, own_problems)
            if plan:
                plans[name] = plan
            if plan and with_writer and own.config.block.skip_stored is not None:
                from scrapeflow.plan.skip_stored import check_skip_stored

                writers = [output.writer for output in outputs if output.block_name == name]
                own_problems += check_skip_stored(own.config.block, plan, writers)
            problems += [self._in_block(problem, name) for problem in own_problems]
        if with_writer:
            combine_outputs(self.config, outputs, problems)
        compile_login(self.config, problems)
        if problems:
            raise ConfigError(dict.fromkeys(problems))
        return plans, outputs

    def _first_plan(
        self, readers: Mapping[str, str], with_writer: bool, problems: list[Problem]
    ) -> Plan | None:
        plans = []
        for reader in readers or [self.best_reader(with_writer=with_writer)]:
            try:
                plans.append(self.plan(reader))
            except ConfigError as error:
                problems += [self._with_input(fault, reader, readers.get(reader)) for fault in error.problems]
        if plans:
            self._check_expectations(plans[0].shape, problems)
        if any(plan.shape != plans[0].shape for plan in plans):
            problems.append(
                Problem("reader", f"the inputs need different readers ({', '.join(readers)}); name one")
            )
        return plans[0] if plans else None

    def _in_block(self, problem: Problem, block_name: str) -> Problem:
        """A fault of what the blocks share, such as the writer, names the block for which it is one."""
        if not block_name or "pages" in problem.place or problem in self.config.block_problems:
            return problem
        return Problem(problem.place, f"{problem.message} (for pages.{block_name})")

    def _with_input(self, fault: Problem, reader: str, chosen_by: str | None) -> Problem:
        """Names the input that chose the reader, if a likelier reader would not have this fault."""
        if chosen_by is None or fault in self._faults(self.likeliest_reader()):
            return fault
        cause = f'{chosen_by} is read as {reader}, since the config names no "reader"'
        return Problem(fault.place, f"{fault.message} ({cause})")

    def _check_expectations(self, shape: Shape, problems: list[Problem]) -> None:
        expect, known = self.config.settings.expect, field_labels(shape)
        keys = ("filled", "usually_filled") if expect else ()
        for key, name in [(own, name) for own in keys for name in getattr(expect, own)]:
            if name not in known:
                block = self.config.block
                owner = block.location if getattr(block, "expect", None) else self.config.top
                place = owner.child("expect").child(key).child(name)
                problems.append(place.problem(f"there is no such field{did_you_mean(name, known)}"))


def field_labels(shape: Shape) -> list[str]:
    """Every field's name, with `block.field` for those of nested blocks."""
    return [
        label
        for name, inner in shape.fields.items()
        for label in (name, *(f"{name}.{n}" for n in field_labels(inner)))
    ]
