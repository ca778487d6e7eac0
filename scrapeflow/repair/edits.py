"""Puts new paths into a config's text, and leaves all else as it was typed."""

import json
import re
from collections.abc import Sequence

from scrapeflow.config.chains import ChainNode
from scrapeflow.config.jsonc import parse_object, span_of
from scrapeflow.config.tree import TOP
from scrapeflow.learn.print_config import inline
from scrapeflow.repair.proposals import Proposal

_Keys = Sequence[str | int]
_COMMENT_OR_COMMA = re.compile(r"(//[^\r\n]*\r?\n[ \t]*|/\*.*?\*/)|[\s,]+", re.DOTALL)


def read_text(path: str) -> tuple[str, str]:
    """A config's text, and its encoding."""
    with open(path, "rb") as file:
        content = file.read()
    encoding = json.detect_encoding(content)
    return content.decode(encoding), encoding


def with_proposal(text: str, whole: ChainNode, branch: ChainNode, proposal: Proposal) -> str:
    """`branch` is the chain to change: `whole` itself, or the first in its `any`.

    Other configs may share a base, so a chain from there is overridden and not changed.
    """
    if base := whole.location.origin.file:
        changed = _edited(read_text(base)[0], branch, proposal)
        return _with_member(text, whole.location.keys, changed[span_of(changed, whole.location.keys)])
    return _edited(text, branch, proposal)


def _edited(text: str, chain: ChainNode, proposal: Proposal) -> str:
    keys = chain.location.keys
    start = ", ".join(map(inline, [proposal.start, *proposal.added]))
    if not isinstance(chain.written, list):
        value = f"[{start}]" if proposal.added else start
        try:
            return _replaced(text, span_of(text, keys), value)
        except KeyError:
            return _with_member(text, keys, value)
    for number, node in reversed(list(enumerate(chain.filters, 1))):
        kept = next((own for own in proposal.kept if own.location is node.location), None)
        if kept and kept.arguments != node.arguments:
            text = _replaced(
                text, span_of(text, [*keys, number, str(node.filter)]), inline(kept.arguments[0])
            )
        elif not kept:
            before, own = span_of(text, [*keys, number - 1]), span_of(text, [*keys, number])
            comments = _COMMENT_OR_COMMA.sub(r"\1", text[before.stop : own.start])
            text = _replaced(text, slice(before.stop, own.stop), comments and f" {comments}")
    return _replaced(text, span_of(text, [*keys, 0]), start)


def _replaced(text: str, span: slice, new: str) -> str:
    return text[: span.start] + new + text[span.stop :]


def _with_member(text: str, keys: _Keys, value: str) -> str:
    """Adds the value, inside the objects that the config lacks, at the start of the innermost that it has."""
    *outer, last = keys
    member = f"{inline(last)}: {value}"
    try:
        # `span_of` would take a config without "imports" for a file of fields.
        if outer and outer[0] not in parse_object(text, "the config", TOP, []):
            raise KeyError(outer[0])
        opening = span_of(text, outer).start + 1
    except KeyError:
        return _with_member(text, outer, f"{{{member}}}")
    rest = text[opening:]
    gap = rest[: len(rest) - len(rest.lstrip())]
    return f"{text[:opening]}{gap}{member},{'' if gap else ' '}{rest}"
