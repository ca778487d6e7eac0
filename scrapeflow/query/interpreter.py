"""Runs a command: each input through its steps."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from scrapeflow.core.document import Document
from scrapeflow.core.request import Request
from scrapeflow.query.expressions import StepExpression
from scrapeflow.query.faults import PageError, on_page, print_message
from scrapeflow.query.inputs import local_documents
from scrapeflow.query.output.printer import Printer
from scrapeflow.query.page_state import PageState
from scrapeflow.query.steps import Command, CompiledStep, Extract, Follow, Input
from scrapeflow.values.links import is_url
from scrapeflow.xquery.items import Assignment, Form

if TYPE_CHECKING:
    from scrapeflow.query.follower import LinkFollower
    from scrapeflow.query.web import Web


class Interpreter:
    def __init__(self, command: Command, printer: Printer) -> None:
        self._command = command
        self._printer = printer
        self._resources = ExitStack()

    def run(self) -> int:
        """Runs the command, and returns the exit status."""
        with self._resources:
            for source, steps in self._command.jobs:
                for document in self._documents(source, steps):
                    self._run_page(steps, self._first_page(source, document))
        self._printer.finish()
        return self._follower.report() if "_follower" in vars(self) else 0

    def _first_page(self, source: Input, document: Document) -> PageState:
        if document.fault:
            raise PageError(document.source, document.fault)
        state = PageState(document, source.parsing, self._command.variables, source.request.headers)
        if document.url:
            state.home, state.is_linkable = source.name or "", source.request.method == "GET"
        elif source.base_url:
            state.home = document.url = source.base_url
            state.is_linkable = False
        return state

    @cached_property
    def _web(self) -> "Web":
        from scrapeflow.query.web import Web

        web = Web(self._command.named, self._command.options)
        self._resources.enter_context(web.fetcher)
        return web

    @cached_property
    def _follower(self) -> "LinkFollower":
        from scrapeflow.query.follower import LinkFollower

        repeats = "allow-repetitions" in self._command.options
        return LinkFollower(self._web.submit, self._run_page, allows_repetitions=repeats)

    def _documents(self, source: Input, steps: list[CompiledStep]) -> Iterator[Document]:
        if source.name is None:
            yield from self._default_input(steps)
        elif is_url(source.name):
            yield self._fetch(replace(source.request, url=source.name))
        else:
            yield from local_documents(source.name)

    def _fetch(self, request: Request) -> Document:
        return self._web.submit(request).result()

    def _default_input(self, steps: list[CompiledStep]) -> Iterator[Document]:
        """Standard input is read only when it is needed, since a script's own may never end."""
        if _reads_this_page(steps):
            if sys.stdin and not sys.stdin.isatty():
                return local_documents("-")
            print_message("warning: the command names no input, so the page is empty")
        return iter([Document("no input")])

    def _run_page(self, steps: list[CompiledStep], state: PageState) -> None:
        try:
            self._run_steps(steps, state, prints_later=False)
        finally:
            self._printer.end_page(state)

    def _run_steps(self, steps: list[CompiledStep], state: PageState, *, prints_later: bool) -> None:
        follows = [step for step in steps if isinstance(step, Follow)]
        if follows and follows[0] is steps[-1] and state.address:
            # The links from an earlier page may have led through this one already.
            if not self._follower.claim(follows[0], Request(state.address)) and state.is_linkable:
                return self._follower.follow(follows[0], state, steps[:-1], repeats=True)
        for at, step in enumerate(steps):
            rest = steps[at + 1 :]
            if isinstance(step, list):
                more = prints_later or _prints_on_this_page(rest)
                self._run_steps(step, state, prints_later=more)
            elif isinstance(step, Extract):
                self._extract(step, state)
            elif isinstance(step, Follow):
                if not prints_later:
                    self._printer.end_page(state)
                return self._follower.follow(step, state, rest or steps[:at], repeats=not rest)
            else:
                with on_page(state.document.source, "--download"):
                    step.save(state)
        return None

    def _extract(self, step: Extract, state: PageState) -> None:
        def report(page: PageState, assignments: list[Assignment], is_pattern: bool) -> None:
            assignments = [Assignment(name, _with_forms_filled(value, page)) for name, value in assignments]
            page.assign(assignments)
            printed = [one for one in assignments if step.prints(one.name)]
            self._printer.add(page, printed, is_pattern=is_pattern)

        if isinstance(step.source, StepExpression):
            with on_page(state.document.source, step.label):
                report(state, step.source.evaluate(state), step.source.is_pattern)
        else:
            from scrapeflow.query.template_interpreter import TemplateInterpreter

            TemplateInterpreter(
                step.source, step.label, state, self._fetch, report, self._printer.end_page
            ).run()


def _with_forms_filled(value: Any, state: PageState) -> Any:
    """A form's request depends on its page, and a variable outlasts that."""
    if type(value) is list:
        return [_with_forms_filled(item, state) for item in value]
    if type(value) is dict:
        return {key: _with_forms_filled(item, state) for key, item in value.items()}
    if type(value) is Form:
        from scrapeflow.query.links import as_map

        return as_map(value, state)
    return value


def _prints_on_this_page(steps: list[CompiledStep]) -> bool:
    for step in steps:
        if isinstance(step, Follow):
            break
        if isinstance(step, Extract) or (isinstance(step, list) and _prints_on_this_page(step)):
            return True
    return False


def _reads_this_page(steps: list[CompiledStep]) -> bool:
    for step in steps:
        if isinstance(step, Follow):
            return step.source.reads_page
        if isinstance(step, Extract):
            if step.source.reads_page:
                return True
        elif not isinstance(step, list) or _reads_this_page(step):
            return True
    return False
