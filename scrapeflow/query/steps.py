"""A command, compiled: every expression is checked before any input is opened."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Union

from scrapeflow.core.encoding import codec_name
from scrapeflow.core.errors import ConfigError, show
from scrapeflow.core.request import Request
from scrapeflow.query import grouping
from scrapeflow.query.expressions import StepExpression, compile_expression
from scrapeflow.query.grouping import FOLLOWS, Clause, InputSteps
from scrapeflow.query.inputs import is_literal
from scrapeflow.query.options import GLOBALS, INPUT, Word
from scrapeflow.query.page_state import FOLLOW, PAGE_VARIABLES, RESULT
from scrapeflow.query.reading import Parsing
from scrapeflow.query.requests import blank_request, read_text
from scrapeflow.values.links import is_url, path_of
from scrapeflow.xquery.items import Items

if TYPE_CHECKING:
    from scrapeflow.query.download import DownloadTarget
    from scrapeflow.query.template import Template


class Input(NamedTuple):
    name: str | None
    """None if the command names none."""
    parsing: Parsing
    request: Request
    base_url: str | None


@dataclass(eq=False)
class Extract:
    label: str
    source: "StepExpression | Template"
    excluded: set[str]
    included: set[str]

    def prints(self, name: str | None) -> bool:
        name = name or RESULT
        return name in self.included if self.included else name not in self.excluded


@dataclass(eq=False)
class Follow:
    label: str
    source: StepExpression
    parsing: Parsing
    deepest: int | None


CompiledStep = Union[Extract, Follow, "DownloadTarget", list["CompiledStep"]]


def all_steps(steps: list[CompiledStep]) -> Iterator[CompiledStep]:
    for step in steps:
        yield from all_steps(step) if isinstance(step, list) else [step]


class Command:
    def __init__(self, words: list[Word]) -> None:
        self.options = {name: value for name, value in words if name in GLOBALS}
        self.variables = dict(_variable(value) for name, value in words if name == "variable")
        self._known = PAGE_VARIABLES | {RESULT, *self.variables}
        self._requests: dict[object, Request] = {}
        self.jobs = self._jobs(grouping.group(words))
        """Each input with its steps."""
        steps = list(all_steps([steps for _, steps in self.jobs]))
        self.extracts = [step for step in steps if isinstance(step, Extract)]
        if not steps and all(source.request.method == "GET" for source, _ in self.jobs):
            raise ConfigError("say what to do, as in: scrapeflow query page.html -e //title")
        if FOLLOW in self._known and not any(isinstance(step, Follow) for step in steps):
            raise ConfigError(f"{FOLLOW} adds links to the next -f, and there is none; write -f '()'")

    @property
    def printed_names(self) -> list[str]:
        return list(dict.fromkeys(n for step in self.extracts for n in step.source.assigns if step.prints(n)))

    @property
    def named(self) -> list[str]:
        """The URLs and files that come from the user, not from a page."""
        names = [name for source, _ in self.jobs for name in (source.name, source.base_url) if name]
        names += [
            n
            for step in self.extracts
            if not isinstance(step.source, StepExpression)
            for n in step.source.named
        ]
        return [path_of(n) if n.startswith("file:") else n for n in names if n != "-" and not is_literal(n)]

    def _jobs(self, stages: list[InputSteps]) -> list[tuple[Input, list[CompiledStep]]]:
        jobs = []
        for stage in stages:
            own: list[tuple[Input, list[CompiledStep]]] = []
            for source in stage.inputs:
                own += self._jobs(source) if isinstance(source, list) else [(self._input(source), [])]
            steps = list(map(self._step, stage.steps))
            jobs += [(source, [*first, *steps] if first else steps) for source, first in own]
        return jobs

    def _input(self, clause: Clause) -> Input:
        post, form, headers = (clause.modifiers.get(name, ()) for name in ("post", "form", "header"))
        key = post, form, headers, clause.get("method")
        with _as_config_error(INPUT if clause.value is None else show(clause.value)):
            # Standard input, which -d may name, can be read once.
            if key not in self._requests:
                self._requests[key] = blank_request(*key)
            if (base_url := clause.get("base-url")) and not is_url(base_url):
                raise ValueError("--base-url takes a whole address, from http:// or https:// on")
            return Input(clause.value, _parsing(clause), self._requests[key], base_url)

    def _step(self, clause: grouping.WrittenStep) -> CompiledStep:
        if isinstance(clause, list):
            return list(map(self._step, clause))
        value = clause.value or ""
        label = value if clause.name.endswith("-file") else f"--{clause.name} {show(value)}"
        with _as_config_error(label):
            if clause.name == "download":
                from scrapeflow.query.download import DownloadTarget

                return DownloadTarget(value, self._known)
            text = read_text(value) if clause.name.endswith("-file") else value
            if clause.name in FOLLOWS:
                links = compile_expression(text, clause.get("follow-kind") or "auto", self._known)
                self._known |= set(links.assigns)
                level = clause.get("follow-level")
                return Follow(label, links, _parsing(clause), None if level is None else int(level))
            source = self._source(clause, text)
        self._known |= set(source.assigns)
        excluded, included = (_names(clause.get(f"extract-{which}")) for which in ("exclude", "include"))
        return Extract(label, source, excluded | {FOLLOW}, included)

    def _source(self, clause: Clause, text: str) -> "StepExpression | Template":
        kind = clause.get("extract-kind") or "auto"
        if not clause.name.startswith("extract"):
            kind = "multipage" if clause.name == "template-file" else clause.name
        if kind != "multipage":
            return compile_expression(text, kind, self._known)
        from scrapeflow.query.template import Template

        folder = os.path.dirname(clause.value or "") if clause.name.endswith("-file") else ""
        return Template(text, folder, clause.get("template-action"), self._known)


@contextmanager
def _as_config_error(label: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ConfigError(f"{label}: {error}") from None


def _parsing(clause: Clause) -> Parsing:
    encoding = clause.get("input-encoding")
    return Parsing(clause.get("input-format") or "auto", encoding and codec_name(encoding))


def _names(text: str | None) -> set[str]:
    return set(re.findall(r"[^,\s$]+", text or ""))


def _variable(text: str) -> tuple[str, Items]:
    name, equals, value = text.removeprefix("$").partition("=")
    if not re.fullmatch(r"[^\W\d][\w-]*", name):
        raise ConfigError("--variable takes NAME=TEXT, or the NAME of an environment variable")
    if name in PAGE_VARIABLES:
        raise ConfigError(f"--variable: each page has its own ${name}; choose another name")
    if not equals:
        from scrapeflow.core.secrets import hide

        if name not in os.environ:
            raise ConfigError(f"--variable: the environment variable {name} is not set")
        hide(value := os.environ[name])
    return name, [value]
