"""-f: which pages come next, and in what order."""

from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.report import counted
from scrapeflow.core.request import Request
from scrapeflow.crawl.frontier import CrawlRequest, Frontier, key_of
from scrapeflow.http.access import REFUSALS
from scrapeflow.query.expressions import StepExpression
from scrapeflow.query.faults import PageError, on_page, print_message
from scrapeflow.query.links import flattened, link_of
from scrapeflow.query.page_state import FOLLOW, PageState
from scrapeflow.query.steps import CompiledStep, Extract, Follow, all_steps

_FETCHED_AHEAD = 8


class LinkFollower:
    """Runs the -f steps. `run_page` runs the given steps on a page."""

    def __init__(
        self,
        submit: Callable[[Request], Future[Document]],
        run_page: Callable[[list[CompiledStep], PageState], None],
        *,
        allows_repetitions: bool,
    ) -> None:
        self._submit = submit
        self._run_page = run_page
        self._allows_repetitions = allows_repetitions
        self._seen: dict[Follow, set[int]] = defaultdict(set)
        """The keys of the requests that each -f has made, on whichever page it ran."""
        self._refused: Counter[str] = Counter()
        self._failed = 0

    def report(self) -> int:
        """Prints what was left out, and returns the exit status."""
        for reason, count in self._refused.items():
            print_message(f"not followed: {counted(count, reason)}")
        if self._failed:
            print_message(f"{self._failed} of the followed pages failed")
        return 3 if self._failed else 0

    def follow(self, step: Follow, start: PageState, steps: list[CompiledStep], *, repeats: bool) -> None:
        """Breadth first, so that a page's depth is that of the shortest way to it."""
        frontier = Frontier()
        frontier.queue += self._links(step, start, repeats=repeats)
        # What later steps ask for may depend on the cookies that this page sets.
        fetches_more = any(_fetches(later) for later in all_steps(steps))
        for link, document in frontier.fetch_in_order(self._submit, 1 if fetches_more else _FETCHED_AHEAD):
            if document.fault and document.fault.code in REFUSALS:
                self._refused[REFUSALS[document.fault.code]] += 1
                continue
            is_get, final = link.request.method == "GET", Request(document.url or link.request.url)
            if is_get and _key(final) != _key(link.request) and not self.claim(step, final):
                continue
            state = PageState(
                document, link.value, start.shared, start.headers, start.home, link.depth, is_get
            )
            try:
                if document.fault:
                    raise PageError(document.source, document.fault)
                self._run_page(steps, state)
                if repeats:
                    frontier.queue += self._links(step, state, repeats=True)
            except PageError as error:
                self._fail(error)

    def _links(self, step: Follow, state: PageState, *, repeats: bool) -> list[CrawlRequest]:
        if step.deepest is not None and state.depth >= step.deepest:
            return []
        try:
            with on_page(state.document.source, step.label):
                assignments = step.source.evaluate(state)
        except PageError as error:
            # The last page has no "next" link, and a picture has no links at all.
            is_dead_end = error.code in ("bad_input", "empty_input") and state.depth > 0
            if not repeats or not (error.code == "no_match" or is_dead_end):
                raise
            assignments = []
        state.assign(assignments)
        selected = [one for one in assignments if one.name is None] or assignments
        items = [item for name, value in selected if name != FOLLOW for item in value] + state.links
        state.links, links = [], []
        for item in flattened(items):
            try:
                link = link_of(item, state, step.parsing)
            except BadValue as fault:
                self._fail(PageError(state.document.source, fault, step.label))
                continue
            if link and self.claim(step, link.request):
                links.append(CrawlRequest(link.request, depth=state.depth + 1, value=link.parsing))
        return links

    def claim(self, step: Follow, request: Request) -> bool:
        """Notes that the step has come to a request. False if it has before."""
        key, seen = _key(request), self._seen[step]
        is_new = key not in seen
        seen.add(key)
        return is_new or self._allows_repetitions

    def _fail(self, error: PageError) -> None:
        self._failed += 1
        print_message(f"error: {error}")


def _key(request: Request) -> int:
    """No script runs here, so a route such as "#/shop/2" is no page of its own."""
    return key_of(replace(request, url=request.url.partition("#")[0]))


def _fetches(step: CompiledStep) -> bool:
    return isinstance(step, Follow) or (
        isinstance(step, Extract) and not isinstance(step.source, StepExpression)
    )
