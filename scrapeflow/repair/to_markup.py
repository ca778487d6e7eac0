"""Turns the config of a table, or of the JSON in a page, into one for cards or other plain markup."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from scrapeflow.config.blocks import FieldNode
from scrapeflow.config.chains import ChainNode, FilterNode, PathNode
from scrapeflow.config.choices import Choice
from scrapeflow.config.model import Config
from scrapeflow.config.tree import TOP, Location
from scrapeflow.core.options import changed, keys_of
from scrapeflow.markup.xpath.tokens import xpath_string
from scrapeflow.readers.html import HtmlReader
from scrapeflow.repair.findings import Findings, PathChange
from scrapeflow.repair.proposals import Proposal
from scrapeflow.repair.records import NOTHING, PageRecords, chain_node
from scrapeflow.repair.repairer import BlockRepairer
from scrapeflow.writers.stored import Record

_ONE_CELL = FilterNode(TOP, "max_one")


def _html_options(options: dict[str, Any]) -> dict[str, Any]:
    return {key: options[key] for key in keys_of(HtmlReader.Options) if key in options}


def _without_key(node: FieldNode) -> FieldNode:
    """A path that finds nothing takes the place of a column or key, and keeps that as a label to look for."""
    if not isinstance(node, ChainNode) or not isinstance(node.start, PathNode):
        return node
    if (node.path or "").startswith(("$", "calc:", "css:", "xpath:")):
        return node
    path = f"xpath:self::*[.={xpath_string(str(node.start.path))}][false()]"
    return chain_node(path, [_ONE_CELL, *node.filters])


def for_html_reader(config: Config) -> Config:
    """It finds no records, but reads the pages and their next links as the user's config does."""
    options = _html_options(config.reader.options) if config.reader else {}
    fields = {name: _without_key(node) for name, node in config.block.fields.items()}
    return replace(
        config,
        reader=Choice("html", options),
        block=changed(config.block, each=chain_node(NOTHING), imports=fields, where=[]),
    )


def repair_as_markup(config: Config, pages: PageRecords, earlier: Sequence[Record]) -> Findings:
    """`pages` are read for `for_html_reader(config)`. There are no changes if no listing has the records."""
    findings = BlockRepairer(for_html_reader(config).block, earlier).repair(pages)
    if findings.changes:
        each, *fields = findings.changes
        each_node = config.block.each or _setting(config.block.location_of("each"), None)
        findings.changes = [
            *([] if config.block.each else [_reader_change(config)]),
            each._replace(node=each_node, branch=each_node),
            *(_as_typed(change, config.block.fields.get(change.label)) for change in fields),
        ]
    return findings


def _setting(location: Location, written: Any) -> ChainNode:
    return ChainNode(location, PathNode(location, written), [], written)


def _reader_change(config: Config) -> PathChange:
    assert config.reader
    assert config.reader.location
    # As typed, so that no variable's value gets into the file.
    typed: Any = config.written
    for key in config.reader.location.keys:
        typed = typed[key]
    options = _html_options(typed) if isinstance(typed, dict) else {}
    # Other blocks of `pages` may share the reader.
    node = _setting(config.block.location.child("reader"), typed)
    proposal = Proposal({"type": "html", **options} if options else "html", (), ())
    return PathChange("reader", node, node, proposal, "records that are no longer the rows of a table")


def _as_typed(change: PathChange, node: FieldNode | None) -> PathChange:
    """The change for the user's chain, which has no `max_one`."""
    if not isinstance(node, ChainNode) or change.node is node:
        return change
    old = change.proposal
    kept = [own for own in old.kept if own is not _ONE_CELL]
    added = [*old.added, *[_ONE_CELL.filter] * (len(kept) < len(old.kept))]
    return change._replace(node=node, branch=node, proposal=replace(old, added=added, kept=kept))
