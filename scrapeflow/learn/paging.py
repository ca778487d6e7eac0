"""Gives `next` to a listing's config that was learnt from examples."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.limits import DEFAULT_LIMITS
from scrapeflow.core.media import reader_of
from scrapeflow.learn.discover.choices import PageChoices
from scrapeflow.learn.discover.draft import Fetch, next_page, start_of
from scrapeflow.learn.discover.pager import NextLink, Pager
from scrapeflow.learn.inputs import LoadedInput
from scrapeflow.learn.learner import LearntConfig
from scrapeflow.learn.trial import Sample, Trial, plan_of, reader_named
from scrapeflow.plan.link_requests import request_for
from scrapeflow.sources.saved_pages import SavedPages
from scrapeflow.values.links import path_of


def with_next(
    result: LearntConfig,
    documents: Sequence[Document],
    fetch: Fetch,
    learn_with: Callable[[Document], LearntConfig],
) -> LearntConfig:
    """`learn_with` learns again, with one more page to choose between paths."""
    first, config = documents[0], result.config
    if not _is_listing(config) or reader_of(first) in ("json", "jsonl"):
        return result
    reader = reader_named("html")
    trial = Trial(reader, [Sample(page, page.root) for page in map(reader.load, documents)])
    if (link := _next_link(config, trial)) is None:
        return result
    notes = []
    if start_of(first):
        second = next_page(config, link, first, fetch)
        if isinstance(second, str):
            notes.append(f'check "next": {link.url} {second}')
        else:
            link = PageChoices([LoadedInput(second)]).holding_here(link) if link.other_paths else link
            if all(own.url != second.url for own in documents):
                again = learn_with(second)
                is_as_good = _is_listing(again.config) and len(again.failures) <= len(result.failures)
                result = again if is_as_good else result
    elif file := _other_file(link, trial):
        entry = json.dumps(link.path, ensure_ascii=False)
        note = f'the listing goes on in {file}, which was not given; to read on, add "next": {entry}'
        return replace(result, notes=[*result.notes, note])
    config = {key: value for key, value in result.config.items() if key not in ("imports", "expect")}
    return replace(result, config=config | {"next": link.path} | result.config, notes=result.notes + notes)


def _is_listing(config: dict[str, Any]) -> bool:
    reader = config.get("reader")
    return "each" in config or (reader["type"] if isinstance(reader, dict) else reader) == "table"


def _next_link(config: dict[str, Any], trial: Trial) -> NextLink | None:
    # A table's config has no "each", and the records of a script are no elements.
    each = config.get("each", "css:table:has(th) tr:has(> td)")
    elements = set(trial.matches(each)[0]) if isinstance(each, str) else set()
    records, accounting = plan_of(config).extract([trial.samples[0].page.document])
    return Pager(trial, elements, records.size + len(accounting.rejected)).next_link()


def _other_file(link: NextLink, trial: Trial) -> str | None:
    """A file beyond the given ones that a run would read, or fail for lack of."""
    given = [sample.page.document.path or "" for sample in trial.samples]
    saved, known = SavedPages(given, DEFAULT_LIMITS.document_bytes), set(map(os.path.realpath, given))
    path = link.path if link.path.startswith("/") else f"css:{link.path}"
    for sample, matches in zip(trial.samples, trial.matches(path), strict=True):
        for match in matches:
            with suppress(BadValue):
                request = request_for(match, sample.page)
                is_read = request and request.url.startswith("file:") and not saved.refusal(request)
                if request and is_read and os.path.realpath(file := path_of(request.url)) not in known:
                    return os.path.basename(file)
    return None
