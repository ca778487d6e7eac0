"""-f: which pages come next, and in what order."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.report import counted
from scrapeflow.core.request import Request
from scrapeflow.http.access import REFUSALS
from scrapeflow.query.expressions import Expression
from scrapeflow.query.faults import PageError, on_page, tell
from scrapeflow.query.links import Link, flattened, identity, link_of
from scrapeflow.query.steps import Extract, Follow, Step, all_steps
from scrapeflow.query.visit import FOLLOW, Visit

_FETCHED_AHEAD = 8
_Waiting = tuple[Link, int]
"""A link, and the depth of the page behind it."""


class Follower:
    """`through` takes a page through steps."""

    def __init__(
        self,
        submit: Callable[[Request], Future[Document]],
        through: Callable[[list[Step], Visit], None],
        *,
        allows_repetitions: bool,
    ) -> None:
        self._submit = submit
        self._through = through
        self._allows_repetitions = allows_repetitions
        self._seen: dict[Follow, set[object]] = defaultdict(set)
        self._refused: Counter[str] = Counter()
        self._failed = 0

    def sum_up(self) -> int:
        """Tells what was left out, and gives the exit status."""
        for reason, count in self._refused.items():
            tell(f"not followed: {counted(count, reason)}")
        if self._failed:
            tell(f"{self._failed} of the followed pages failed")
        return 3 if self._failed else 0

    def follow(self, step: Follow, start: Visit, steps: list[Step], *, repeats: bool) -> None:
        """Breadth first, so that a page's depth is that of the shortest way to it."""
        waiting = deque(self._links(step, start, repeats=repeats))
        # What later steps ask for may depend on the cookies that this page sets.
        fetches_more = any(_fetches(later) for later in all_steps(steps))
        for (link, depth), document in self._fetched(waiting, 1 if fetches_more else _FETCHED_AHEAD):
            if document.fault and document.fault.code in REFUSALS:
                self._refused[REFUSALS[document.fault.code]] += 1
                continue
            is_get, final = link.request.method == "GET", Request(document.url or link.request.url)
            if is_get and identity(final) != identity(link.request) and not self.is_new(step, final):
                continue
            visit = Visit(document, link.parsing, start.shared, start.headers, start.home, depth, is_get)
            try:
                if document.fault:
                    raise PageError(document.source, document.fault)
                self._through(steps, visit)
                if repeats:
                    waiting += self._links(step, visit, repeats=True)
            except PageError as error:
                self._fail(error)

    def _fetched(self, waiting: deque[_Waiting], most: int) -> Iterator[tuple[_Waiting, Document]]:
        """In order; `waiting` may grow meanwhile. What may change the server is sent on its own."""
        running: deque[tuple[_Waiting, Future[Document]]] = deque()
        while waiting or running:
            while waiting and len(running) < most:
                if running and {running[-1][0][0].request.method, waiting[0][0].request.method} != {"GET"}:
                    break
                running.append((waiting[0], self._submit(waiting.popleft()[0].request)))
            entry, future = running.popleft()
            yield entry, future.result()

    def _links(self, step: Follow, visit: Visit, *, repeats: bool) -> list[_Waiting]:
        if step.deepest is not None and visit.depth >= step.deepest:
            return []
        try:
            with on_page(visit.document.source, step.label):
                assignments = step.source.evaluate(visit)
        except PageError as error:
            # The last page has no "next" link, and a picture has no links at all.
            is_dead_end = error.code in ("bad_input", "empty_input") and visit.depth > 0
            if not repeats or not (error.code == "no_match" or is_dead_end):
                raise
            assignments = []
        visit.assign(assignments)
        selected = [one for one in assignments if one.name is None] or assignments
        items = [item for name, value in selected if name != FOLLOW for item in value] + visit.links
        visit.links, links = [], []
        for item in flattened(items):
            try:
                link = link_of(item, visit, step.parsing)
            except BadValue as fault:
                self._fail(PageError(visit.document.source, fault, step.label))
                continue
            if link and self.is_new(step, link.request):
                links.append((link, visit.depth + 1))
        return links

    def is_new(self, step: Follow, request: Request) -> bool:
        if self._allows_repetitions:
            return True
        key, seen = identity(request), self._seen[step]
        is_new = key not in seen
        seen.add(key)
        return is_new

    def _fail(self, error: PageError) -> None:
        self._failed += 1
        tell(f"error: {error}")


def _fetches(step: Step) -> bool:
    return isinstance(step, Follow) or (isinstance(step, Extract) and not isinstance(step.source, Expression))
