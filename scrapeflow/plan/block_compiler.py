"""From a block as a config writes it to a Block."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scrapeflow.config.model import BLOCK_KEYS, NESTED_BLOCK_KEYS
from scrapeflow.core import registry
from scrapeflow.core.errors import BadValue, ConfigError, Problem, did_you_mean
from scrapeflow.core.path import CompileContext, Language, Path, node_language_of
from scrapeflow.core.reader import ItemLanguage, Reader
from scrapeflow.core.shape import RawNode
from scrapeflow.plan.block import Block, Field, NestedField, ValueField
from scrapeflow.plan.chain import Chain
from scrapeflow.plan.chain_compiler import ChainCompiler
from scrapeflow.plan.loose_paths import as_written, has_markup, is_markup, strict_block, strict_chain

if TYPE_CHECKING:
    from scrapeflow.results.fields import ModelField, ModelFields


def _join(place: str, key: str) -> str:
    return f"{place}.{key}" if place else key


class BlockCompiler:
    def __init__(self, setting: CompileContext, problems: list[Problem]) -> None:
        self._setting, self._problems = setting, problems
        self._chains = ChainCompiler(setting, problems)
        self._reader: Reader | None = None
        """Of the document that the block being compiled reads."""
        self.labels: list[str] = []
        """The fields and nested blocks whose paths ought to match somewhere in a run."""

    def compile(self, written: Mapping[str, Any], reader: Language, model: ModelFields | None) -> Block:
        self._reader = reader if isinstance(reader, Reader) else None
        faults_before = len(self._problems)
        if is_loose := written.get("loose"):
            written = strict_block(written, in_markup=is_markup(reader))
        block = self._block(written, "", "", reader, model)
        if model:
            self._check_complete(block, "imports", model)
        if is_loose:
            self._problems[faults_before:] = map(as_written, self._problems[faults_before:])
        return replace(block, next=self._next(written["next"], reader)) if "next" in written else block

    def _next(self, written: Mapping[str, Any], reader: Language) -> Chain | None:
        place, chain = ("next", written["links"]) if "links" in written else ("next.value", written["cursor"])
        if chain is None:
            return None
        language = node_language_of(reader)
        chain = strict_chain(chain) if has_markup(reader) else chain
        return self._chains.compile(chain, place, language, keep_nodes=place == "next")

    def _block(
        self,
        written: Mapping[str, Any],
        place: str,
        label: str,
        language: Language,
        model: ModelFields | None,
    ) -> Block:
        selectors: dict[str, Chain | None] = {"main": None, "each": None}
        for key in selectors:
            if (selector := written.get(key)) is None:
                continue
            finds_records = (
                key == "each" and not label and not selectors["main"] and isinstance(selector, str)
            ) and not registry.is_known("syntax", selector.partition(":")[0])
            own = _Splitting(language) if finds_records and isinstance(language, Reader) else language
            selectors[key] = chain = self._chains.compile(selector, _join(place, key), own, keep_nodes=True)
            language = _language_after(chain, language)
            if label:
                self.labels.append(_join(label, key))
        return Block(
            label,
            selectors["main"],
            selectors["each"],
            self._where(written.get("where", []), _join(place, "where"), language),
            self._limit(written, _join(place, "limit")),
            self._fields(written.get("imports"), _join(place, "imports"), label, language, model),
        )

    def _where(self, written: Any, place: str, language: Language) -> list[Chain]:
        if not isinstance(written, list):
            self._problems.append(Problem(place, 'it is a list of chains, as in [["css:.price", "exists"]]'))
            return []
        for number, chain in enumerate(written[1:], 1):
            # ["x", "exists"] would test a path called "exists", and quietly skip every record.
            if self._chains.names_filter(chain) and not isinstance(written[0], list):
                advice = f"this is a filter, not a path; put each chain in its own list: [{written}]"
                self._problems.append(Problem(f"{place}[{number}]", advice.replace("'", '"')))
                return []
        return [self._chains.compile(chain, f"{place}[{n}]", language) for n, chain in enumerate(written)]

    def _limit(self, written: Mapping[str, Any], place: str) -> int | None:
        limit = written.get("limit")
        if limit is not None and (type(limit) is not int or limit < 1 or written.get("each") is None):
            advice = "; to stop a whole run early, use --limit" * (place == "limit")
            self._problems.append(
                Problem(place, f'it is a whole number from 1, in a block with "each"{advice}')
            )
            return None
        return limit

    def _fields(
        self, written: Any, place: str, label: str, language: Language, model: ModelFields | None
    ) -> list[Field]:
        if not isinstance(written, dict) or not written:
            self._problems.append(
                Problem(place, "it is an object of one or more field names and their chains")
            )
            return []
        fields = [
            self._field(name, value, _join(place, name), _join(label, name), language, model)
            for name, value in written.items()
        ]
        for name, count in Counter(name for field in fields for name in field.shapes).items():
            if count > 1:
                self._problems.append(
                    Problem(place, f'an inline block repeats the field "{name}"; rename one')
                )
        return fields

    def _field(
        self, name: str, written: Any, place: str, label: str, language: Language, model: ModelFields | None
    ) -> Field:
        is_block = isinstance(written, dict) and "imports" in written
        if is_block and written.get("inline"):
            return self._nested(name, written, place, label, language, model)
        target = model and model.find(name)
        if model and not target and not model.takes_extras:
            message = f'{model.name} has no field "{name}"{did_you_mean(name, model.names)}'
            self._problems.append(Problem(place, message))
        faults_before = len(self._problems)
        field: Field
        if is_block:
            field = self._nested(name, written, place, label, language, target.nested if target else None)
        else:
            field = ValueField(name, label, self._value_chain(written, place, language, target or None))
            if not _is_constant(written):
                self.labels.append(label)
        if target and len(self._problems) == faults_before and (misfit := target.misfit(field.shapes[name])):
            self._problems.append(Problem(place, misfit))
        return field

    def _value_chain(self, written: Any, place: str, language: Language, target: ModelField | None) -> Chain:
        chain = self._chains.compile(written, place, language)
        conversion = target and target.conversion(chain.shape)
        return self._chains.extend(chain, conversion, language) if conversion else chain

    def _nested(
        self, name: str, written: Any, place: str, label: str, language: Language, model: ModelFields | None
    ) -> Field:
        known = (*BLOCK_KEYS, *NESTED_BLOCK_KEYS)
        for key in written:
            if key not in known:
                self._problems.append(Problem(_join(place, key), f"unknown key{did_you_mean(key, known)}"))
        inline = written.get("inline", False)
        if type(inline) is not bool or (inline and written.get("each") is not None):
            self._problems.append(
                Problem(_join(place, "inline"), 'it is true or false, in a block without "each"')
            )
        if written.get("follow") is not None:
            return self._followed(name, written, place, label, language, model)
        if "reader" in written:
            self._problems.append(Problem(_join(place, "reader"), 'it belongs in a block with "follow"'))
        return self._contents(name, written, place, label, language, model)

    def _contents(
        self, name: str, written: Any, place: str, label: str, language: Language, model: ModelFields | None
    ) -> NestedField:
        block = self._block(written, place, label, language, model)
        if model and not written.get("inline"):
            self._check_complete(block, _join(place, "imports"), model)
        is_list = block.each is not None
        return NestedField(name, block, written.get("inline") is True and not is_list, is_list)

    def _followed(
        self, name: str, written: Any, place: str, label: str, language: Language, model: ModelFields | None
    ) -> Field:
        from scrapeflow.plan.follow import FollowField, Reading
        from scrapeflow.plan.follow_reader import reader_behind_link, reads

        link = self._chains.compile(written["follow"], _join(place, "follow"), language, keep_nodes=True)
        self.labels.append(_join(label, "follow"))
        # A run can stop and go on between two records, so those of a split input need their true index.
        self._setting.variable("index")

        def reading(reader: Reader, problems: list[Problem], labels: list[str]) -> Reading:
            inner = BlockCompiler(self._setting, problems)
            inner._reader, inner.labels = reader, labels
            nested = inner._contents(name, written, place, label, reader, model)
            has_rows = not reader.one_item_per_document and not nested.inline
            return Reading(reader, replace(nested, is_list=nested.is_list or has_rows))

        def reading_for(kind: str) -> Reading:
            if reads(expected.reader, kind):
                return expected
            problems: list[Problem] = []
            try:
                other = reading(self._setting.new_reader(kind, {}), problems, [])
            except ConfigError as error:
                raise BadValue(str(error), "bad_input") from None
            if problems or other.nested.shapes != expected.nested.shapes:
                advice = f'if it should be, give the block "reader": "{kind}"'
                raise BadValue(f"it is {kind}, which the paths were not taken for; {advice}", "bad_input")
            return other

        reader = reader_behind_link(written, place, self._reader, self._setting, self._problems)
        expected = reading(reader, self._problems, self.labels)
        return FollowField(
            name, _join(label, "follow"), link, expected, None if "reader" in written else reading_for
        )

    def _check_complete(self, block: Block, place: str, model: ModelFields) -> None:
        if block.fields and (missing := model.missing(block.shape.fields)):
            self._problems.append(Problem(place, f"{model.name} needs {', '.join(missing)}; import it"))


def _is_constant(written: Any) -> bool:
    path = written[0] if isinstance(written, list) and written else written
    return isinstance(path, dict) and "value" in path


def _language_after(selector: Chain, language: Language) -> Language:
    """The language of the paths that start from what `main` or `each` gives."""
    if selector.language is not None:
        return selector.language
    if selector.shape.type is RawNode:
        return node_language_of(language)
    return language if selector.shape.type is object else ItemLanguage(selector.shape.item)


class _Splitting:
    """A reader's language, for the one path that it may split its input by."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader

    def compile_path(self, path: Any) -> Path:
        return self.reader.compile_each(path)
