"""The records of a page that a browser has seen in several views: its states, or the responses captured."""

from dataclasses import replace
from typing import TYPE_CHECKING

from scrapeflow.core.columns import Faults
from scrapeflow.core.document import Document, Page, View
from scrapeflow.core.encoding import charset_of
from scrapeflow.core.errors import BadValue
from scrapeflow.core.path import Context
from scrapeflow.core.reader import Reader
from scrapeflow.core.render import without_marks
from scrapeflow.plan.record_identity import RecordAppearance, RecordTracker
from scrapeflow.plan.scope import Scope

if TYPE_CHECKING:
    from scrapeflow.plan.block import Block

_LACKS_RECORDS = ("no_match", "empty_input", "missing_column")
"""A state of a page may have none yet, as behind a consent wall."""


def find_in_views(block: "Block", scope: Scope, faults: Faults) -> Scope:
    """As `Block.find`, but a page with views gives the records of them all, once each."""
    contexts: list[Context] = []
    owners: list[int] = []
    start = 0
    for context, size in zip(scope.contexts, scope.sizes, strict=True):
        own = Scope([context], scope.owners[start : start + size], scope.unmatched)
        start += size
        memo, views = context.page.memo, context.page.document.views
        path = (*memo.get(("path", id(context)), (None, ()))[1], block)
        if views and (block.each or views[0].origin == "capture" or not block.reader.one_item_per_document):
            try:
                found = _gather(path, context.page.document, scope.unmatched)
            except BadValue as fault:
                faults.setdefault(own.owners[0], fault)
                continue
            contexts += found
            owners += [own.owners[0]] * sum(len(gathered.items) for gathered in found)
        else:
            # The page is itself the record, as it was at last. A list inside it is gathered by this path.
            records = block.find_on_page(own, faults)
            memo |= {("path", id(inner)): (inner, path) for inner in records.contexts if views}
            contexts += records.contexts
            owners += records.owners
    return Scope(contexts, owners, scope.unmatched)


def _gather(path: tuple["Block", ...], document: Document, unmatched: set[str] | None) -> list[Context]:
    reader, tracker = path[0].reader, RecordTracker()
    is_captured = document.views[0].origin == "capture"
    found: dict[int, Context] = {}
    for number, view in enumerate(document.views):
        marked = _records(path, document, view, unmatched, may_lack=not is_captured)
        if is_captured:
            found |= {number: marked} if marked else {}
        elif marked:
            tracker.add(number, _occurrences(reader, marked), by_scrolling=view.origin == "scroll")
    for number, positions in tracker.last_seen().items():
        view = document.views[number]
        records = _records(path, document, view._replace(content=without_marks(view.content)), unmatched)
        if records is None or len(records.items) != tracker.counts[number]:
            raise BadValue('"each" must select elements, for them to be followed through the steps', "step")
        found[number] = records.take(positions)
    if not found and not is_captured:
        _records(path, document, document.views[-1], unmatched)  # It raises what the last view lacks.
    contexts, first = [], document.first_index
    for context in found.values():
        contexts.append(replace(context, indexes=range(first, first := first + len(context.items))))
    return contexts


def _records(
    path: tuple["Block", ...],
    document: Document,
    view: View,
    unmatched: set[str] | None,
    *,
    may_lack: bool = False,
) -> Context | None:
    try:
        page = _load(path[0].reader, document, view)
        faults: Faults = dict(page.faults)
        scope = Scope([Context.of(page)], unmatched=unmatched)
        for block in path:
            scope = block.find_on_page(scope, faults)
        if faults:
            raise next(iter(faults.values()))
    except Exception as error:
        fault = BadValue.of(error, "bad_input")
        if may_lack and fault.code in _LACKS_RECORDS:
            return None
        raise fault from error.__cause__
    return scope.contexts[0] if scope.contexts else None


def _load(reader: Reader, document: Document, view: View) -> Page:
    encoding = getattr(reader.options, "encoding", None) or charset_of(view.content_type)
    own = Document(document.source, view.content, encoding, url=view.url, number=document.number)
    own.fetched = document.fetched
    own.headers = {**document.headers, "content-type": view.content_type}
    return reader.load(own)


def _occurrences(reader: Reader, records: Context) -> list[RecordAppearance]:
    items = records.items if reader.one_item_per_document else reader.places(records)
    return [RecordAppearance.of(reader.raw_of(records.page, item) or "") for item in items]
