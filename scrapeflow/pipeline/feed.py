"""From local inputs to tasks of a useful size."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadRecordError, BadValue, ConfigError, Reject
from scrapeflow.core.media import reader_of
from scrapeflow.core.report import Report
from scrapeflow.pipeline.batching import TASK_BYTES, Piece, Route, as_tasks
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.plan import Plan
from scrapeflow.sources.expand import Expander
from scrapeflow.sources.source import Source, join_blocks, readable, suffix_of, too_large
from scrapeflow.workers.task import Task, Unread

if TYPE_CHECKING:
    from scrapeflow.checkpoint.progress import Checkpoints

_SMALL_BYTES = 20_000


class Feed:
    """Tasks depend on the inputs alone, never on the number of workers, and so does the output."""

    def __init__(self, checked: CheckedConfig, names: Iterable[str], report: Report) -> None:
        self._checked = checked
        self._report = report
        config = checked.config
        # The writer can't be asked for its files yet: it needs the records' shape, which needs the inputs.
        writers = [
            writer
            for block_name in checked.block_names
            for writer in checked.of_block(block_name).config.writers
        ]
        targets = [value for writer in writers for value in writer.options.values()]
        own_files = [config.path, *config.bases, config.settings.rejects, config.settings.changes, *targets]
        self._expander = Expander(
            checked.wanted_suffixes,
            [file for file in own_files if isinstance(file, str)],
            config.settings.effective_limits.document_bytes,
        )
        self.names = list(names)
        self._sources = self._expand(self.names, may_be_empty=config.settings.may_be_empty)
        self.total_bytes = sum(source.size for source in self._sources)
        self.fed_bytes = 0
        self._plans: Mapping[str, Plan] = {}
        self._checkpoints: Checkpoints | None = None
        self._with_done_input: set[str] = set()

    def _expand(self, names: list[str], *, may_be_empty: bool) -> list[Source]:
        return self._expander.files(names, may_be_empty=may_be_empty)

    def readers(self, block_name: str) -> dict[str, str]:
        """Those that the names of a block's inputs call for, or else the first one's content."""
        checked = self._checked.of_block(block_name)
        own = [source for source in self._sources if self._may_be_read_by(source, block_name)]
        present = [source for source in own if not source.fault]
        named: dict[str, str] = {}
        for source in present or own:
            reader = checked.reader_for(suffix_of(source.name))
            # The fault of a missing file is that it is missing, whatever its name would have chosen.
            if reader is not None and (present or checked.fits(reader)):
                named.setdefault(reader, readable(source.name))
        if named or not present or checked.fits_no_reader():
            return named
        position = self._sources.index(present[0])
        self._sources[position] = whole = present[0].with_start_kept()
        for source in Expander(self._checked.wanted_suffixes, ()).unpacked(whole):
            with suppress(BadValue):
                if self._block_of(source) == block_name:
                    reader = _reader_for(source, checked) or checked.reader_by_content(
                        source.start or next(source.blocks(), b"")
                    )
                    return {reader: readable(source.name)}
        return {}

    def _may_be_read_by(self, source: Source, block_name: str) -> bool:
        return source.is_archive or self._block_of(source) == block_name

    def _block_of(self, source: Source) -> str | None:
        if not self._checked.config.pages:
            return ""
        if source.response:
            return self._block_of_document(source.response)
        # A file's name is matched as if it were a URL's path, so "/p/" finds p/1.html.
        name = readable(source.name).replace(os.sep, "/")
        return self._block_at(name if "://" in name else "/" + name.lstrip("/"), source.fault)

    def _block_of_document(self, document: Document) -> str | None:
        return self._block_at(document.url or document.source, document.fault)

    def _block_at(self, address: str, fault: BadValue | None) -> str | None:
        """An unreadable input may have held or led to any block's records, so it is never passed over."""
        block_name = self._checked.block_for(address)
        return self._checked.block_names[0] if block_name is None and fault else block_name

    def _note_unmatched(self) -> None:
        self._report.notes["documents that no block matches"] += 1

    @property
    def is_one_file(self) -> bool:
        names = [source.name for source in self._sources]
        return len(names) == 1 and names == self.names and not self._sources[0].is_archive

    @property
    def files(self) -> list[Source]:
        return [source for source in self._sources if source.path or source.file_id]

    @property
    def left_out(self) -> list[Source]:
        """The config and outputs that a folder or glob would otherwise have given as inputs."""
        return self._expander.left_out

    def tasks(
        self, plans: Mapping[str, Plan], checkpoints: "Checkpoints | None", *, has_limit: bool
    ) -> Iterator[Task | None]:
        """The tasks in order, with None wherever the next input is not there yet. `plans` are by block."""
        self._plans, self._checkpoints = plans, checkpoints
        # A checkpoint and a limit both stand for the inputs up to some point.
        yield from as_tasks(self._pieces(), in_order=has_limit or checkpoints is not None)
        if passed_over := self._expander.passed_over:
            self._report.notes["files of other kinds passed over"] = passed_over

    def _pieces(self) -> Iterator[Piece | None]:
        for whole in self._sources:
            yield from self._pieces_of_input(whole)

    def _pieces_of_input(self, whole: Source) -> Iterator[Piece]:
        for source in self._members(whole):
            if (block_name := self._block_of(source)) is None:
                self._note_unmatched()
                continue
            number = self._report.inputs
            try:
                done_line = self._checkpoints.admit(source, number) if self._checkpoints else 0
            except BadValue as fault:
                source, done_line = Source(source.name, fault=fault), 0
            if done_line is None:
                self._report.inputs_done_before += 1
                self._report.notes["inputs done before"] += 1
                if block_name not in self._with_done_input and self._plans[block_name].splits:
                    # A reader compares each header with the first that it saw.
                    next(self._pieces_of(source, block_name, number, 0), None)
                self._with_done_input.add(block_name)
                continue
            self._report.inputs += 1
            yield from self._pieces_of(source, block_name, number, done_line)
        self.fed_bytes = min(self.fed_bytes + whole.size, self.total_bytes)

    def _members(self, whole: Source) -> Iterator[Source]:
        return self._expander.unpacked(whole)

    def _pieces_of(self, source: Source, block_name: str, number: int, done_line: int) -> Iterator[Piece]:
        checked = self._checked.of_block(block_name)
        reader = _reader_for(source, checked)
        if (
            reader is not None
            and source.path
            and not done_line
            and _is_read_whole(source, checked.plan(reader))
        ):
            # A page that gives one record is little work for its size, so more of them share a task.
            weight = source.size // 4 if self._plans[block_name].one_record_per_document else source.size
            yield Route(block_name, reader), Unread(source.path, number), weight
            return
        known = source.response or Document(readable(source.name), path=source.path)
        document = replace(known, content=b"", number=number, done_line=done_line)
        yield from self._pieces_from(source, document, block_name, reader)

    def _pieces_from(
        self, source: Source, document: Document, block_name: str, reader: str | None
    ) -> Iterator[Piece]:
        checked, parts_fed = self._checked.of_block(block_name), 0
        try:
            if source.fault:
                raise source.fault
            blocks = source.blocks()
            if reader is None:
                start = next(blocks, b"")
                reader, blocks = checked.reader_by_content(start), chain([start], blocks)
            plan = checked.plan(reader)
            if plan.shape != self._plans[block_name].shape:
                raise ConfigError(
                    f'{source.name} needs the {reader} reader; name it as the config\'s "reader"'
                )
            document.encoding = "utf-8" if source.is_decoded else plan.encoding or document.encoding
            for part in self._parts(source, document, blocks, plan):
                parts_fed += 1
                yield Route(block_name, reader), part, max(len(part.content), TASK_BYTES * part.is_part)
        except ConfigError:
            raise
        except Exception as error:
            fault = BadValue.of(error, "bad_input")
            if parts_fed:
                # Rejecting it now would keep half of it.
                raise BadRecordError(Reject.of(fault, source.name)) from error
            yield Route(block_name, checked.likeliest_reader()), replace(document, fault=fault), 0

    def _parts(
        self, source: Source, document: Document, blocks: Iterator[bytes], plan: Plan
    ) -> Iterator[Document]:
        settings = self._checked.config.settings
        most = settings.effective_limits.document_bytes
        if not plan.splits:
            yield replace(document, content=join_blocks(blocks, most))
            return
        parts = _split(plan, document, blocks, most)
        first_parts = list(islice(parts, 2))
        if len(first_parts) > 1 and settings.rejects and source.can_reopen:
            # An input that breaks off must be rejected whole, before any of it is written.
            for part in _split(plan, document, source.blocks(), most):
                plan.reader.verify(part)
        index, fed_before = 0, self.fed_bytes
        for part in chain(first_parts, parts):
            part.first_index, part.is_part = index, len(first_parts) > 1
            yield part
            self.fed_bytes = min(self.fed_bytes + len(part.content), fed_before + source.size)
            if part.is_part and self._needs_indexes(document, plan):
                index += plan.count_records(part)
        self.fed_bytes = fed_before

    def _needs_indexes(self, document: Document, plan: Plan) -> bool:
        checkpoints, has_each = self._checkpoints, plan.block.each is not None
        return "index" in plan.variables or bool(
            checkpoints and checkpoints.needs_indexes(document.number, has_each=has_each)
        )


def _reader_for(source: Source, checked: CheckedConfig) -> str | None:
    if source.response and not checked.config.reader:
        return reader_of(source.response)
    return checked.reader_for(suffix_of(source.name))


def _is_read_whole(source: Source, plan: Plan) -> bool:
    reader = plan.reader
    most = reader.whole_up_to or (0 if reader.splits_small_inputs else _SMALL_BYTES)
    return not plan.splits or (source.size < most and not source.name.lower().endswith(".gz"))


def _split(plan: Plan, document: Document, blocks: Iterator[bytes], most: int) -> Iterator[Document]:
    """The reader's parts. What it can't cut it holds whole, so that has the limit of a document."""
    held = 0

    def counted() -> Iterator[bytes]:
        nonlocal held
        for number, block in enumerate(blocks):
            if not number:
                plan.reader.check_format(block)
            if (held := held + len(block)) > most:
                raise too_large(most)
            yield block

    for part in plan.reader.split(document, counted()):
        held = 0
        yield part
