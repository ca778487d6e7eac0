"""Runs a multipage template."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from urllib.parse import quote_plus

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.request import Request
from scrapeflow.query.faults import PageError, on_page
from scrapeflow.query.links import inherited_headers
from scrapeflow.query.page_state import PageState
from scrapeflow.query.requests import headers_from, with_method
from scrapeflow.query.template import Template, TemplateElement, names_its_host
from scrapeflow.values.links import address_of, file_url, is_url, target_of
from scrapeflow.xquery.items import Assignment

_DEEPEST = 10_000


class TemplateInterpreter:
    def __init__(
        self,
        template: Template,
        label: str,
        start: PageState,
        fetch: Callable[[Request], Document],
        report: Callable[[PageState, list[Assignment], bool], None],
        end_page: Callable[[PageState], None],
    ) -> None:
        self._template = template
        self._label = label
        self._start = self._state = start
        self._fetch = fetch
        self._report = report
        self._end_page = end_page

    def run(self) -> None:
        # An action may call itself for each next page, which would soon fill Python's own stack.
        stack = [self._block(self._template.first.children)]
        try:
            while stack:
                if (inner := next(stack[-1], None)) is None:
                    stack.pop()
                    continue
                stack.append(self._block(inner))
                if len(stack) > _DEEPEST:
                    raise PageError(
                        self._label, BadValue(f"calls nest more than {_DEEPEST} deep; use a <loop>")
                    )
        finally:
            self._leave_page()

    def _leave_page(self) -> None:
        if self._state is not self._start:
            self._start.links += self._state.links
            self._end_page(self._state)

    def _block(self, parts: list[TemplateElement]) -> Iterator[list[TemplateElement]]:
        """Runs the parts, and yields each block inside them that is to run next."""
        branch_taken = False
        has_page: bool | None = None
        previous = ""
        for part in parts:
            follows_page, previous = previous == "page", part.tag
            # The patterns after pages that were all passed over were written for those pages.
            if (part.tag == "else" and branch_taken) or (part.tag == "pattern" and has_page is False):
                continue
            with on_page(self._state.document.source, f"{self._label}:{part.line}"):
                if part.tag == "loop":
                    has_page = None
                    yield from self._loop(part)
                    continue
                passes = self._passes(part)
                if part.tag in ("if", "else"):
                    branch_taken = passes
                if part.tag != "pattern":
                    has_page = passes or bool(follows_page and has_page) if part.tag == "page" else None
                if passes:
                    yield from self._part(part)

    def _passes(self, part: TemplateElement) -> bool:
        return part.test is None or part.test.evaluate(self._state)[-1].value == [True]

    def _loop(self, part: TemplateElement) -> Iterator[list[TemplateElement]]:
        if part.expression is None:
            while self._passes(part):
                yield part.children
            return
        for item in [item for _, value in part.expression.evaluate(self._state) for item in value]:
            self._set(part.name, [item])
            if self._passes(part):
                yield part.children

    def _set(self, name: str | None, value: list[object]) -> None:
        self._state.assign([Assignment(name, value)] if name else [])

    def _part(self, part: TemplateElement) -> Iterator[list[TemplateElement]]:
        state = self._state
        if part.tag == "page":
            self._open(part)
            yield [child for child in part.children if child.tag == "pattern"]
        elif part.tag == "call":
            if (name := part.texts["action"].of(state)) not in self._template.actions:
                raise BadValue(self._template.no_such_action(name))
            yield self._template.actions[name].children
        elif part.expression:
            found = part.expression.evaluate(state)
            self._report(state, [Assignment(name or part.name, value) for name, value in found], True)
        elif part.tag == "variable":
            self._report(state, [Assignment(part.name, [part.texts["value"].of(state)])], True)
        else:
            yield part.children

    def _open(self, part: TemplateElement) -> None:
        request = self._address(part)
        before = self._state
        if request.referrer is None:
            before = replace(before, home=request.url)
        document = self._fetch(
            self._filled(replace(request, headers=inherited_headers(before, request.url)), part)
        )
        if document.fault:
            raise PageError(document.source, document.fault, f"{self._label}:{part.line}")
        self._leave_page()
        self._state = PageState(
            document, before.parsing, before.shared, before.headers, before.home, before.depth
        )

    def _address(self, part: TemplateElement) -> Request:
        """A URL whose host the template spells out is the user's own; any other is a link of the page."""
        written, state = part.texts["url"].written, self._state
        url = part.texts["url"].of(state).strip()
        if not state.document.content and not state.address:
            return Request(url if is_url(url) or url.startswith("file:") else file_url(url))
        if names_its_host(written):
            return Request(url)
        if (target := target_of(url, state.page)) is None:
            raise BadValue("the url leads to no page", "bad_link", value=url)
        return Request(target, referrer=address_of(state.page))

    def _filled(self, request: Request, page: TemplateElement) -> Request:
        given: dict[str, list[str]] = {"post": [], "header": [], "method": []}
        if "method" in page.texts:
            given["method"].append(page.texts["method"].of(self._state))
        for child in page.children:
            if child.tag in given and self._passes(child):
                text = child.texts["value"].of(self._state)
                if "name" in child.texts:
                    name = child.texts["name"].of(self._state)
                    text = (
                        f"{quote_plus(name)}={quote_plus(text)}" if child.tag == "post" else f"{name}: {text}"
                    )
                given[child.tag].append(text)
        request = replace(request, headers=(*request.headers, *headers_from(given["header"])))
        if given["post"]:
            request = request.with_body("&".join(filter(None, given["post"])).encode())
        return with_method(request, next(reversed(given["method"]), None))
