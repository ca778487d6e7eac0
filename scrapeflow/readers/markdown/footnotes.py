"""Footnotes with GitHub's markup, and with labels that match in any letter case."""

from collections import UserDict
from collections.abc import Callable
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from mdit_py_plugins.footnote import footnote_plugin

_MARKUP = {
    "footnote_ref": '<sup class="footnote-ref"><a href="#fn-{label}" id="fnref-{label}{use}" '
    "data-footnote-ref>{number}</a></sup>",
    "footnote_block_open": '<section class="footnotes" data-footnotes>\n<ol>\n',
    "footnote_open": '<li id="fn-{label}">\n',
    "footnote_anchor": ' <a href="#fnref-{label}{use}" class="footnote-backref" data-footnote-backref>↩</a>',
}


class _AnyCase(UserDict[str, int]):
    def __setitem__(self, label: str, number: int) -> None:
        self.data[label.casefold()] = number

    def __getitem__(self, label: str) -> int:
        return self.data[label.casefold()]

    def __contains__(self, label: object) -> bool:
        return str(label).casefold() in self.data


def footnotes(parser: MarkdownIt) -> None:
    parser.use(footnote_plugin, inline=False)
    parser.core.ruler.before("block", "footnote_labels", _start_labels)
    parser.core.ruler.before("footnote_tail", "footnote_spellings", _spell_as_defined)
    for kind, markup in _MARKUP.items():
        parser.add_render_rule(kind, _render_rule(markup, parser))


def _start_labels(state: StateCore) -> None:
    state.env["footnotes"] = {"refs": _AnyCase(), "list": {}}


def _spell_as_defined(state: StateCore) -> None:
    labels = [token.meta["label"] for token in state.tokens if token.type == "footnote_reference_open"]
    defined = {label.casefold(): label for label in labels}
    for note in state.env["footnotes"]["list"].values():
        note["label"] = defined[note["label"].casefold()]


def _render_rule(markup: str, parser: MarkdownIt) -> Callable[..., str]:
    def render(_renderer: Any, tokens: Any, at: int, _options: Any, env: Any) -> str:
        if not (meta := tokens[at].meta):
            return markup
        label = parser.normalizeLink(env["footnotes"]["list"][meta["id"]]["label"]).replace("&", "&amp;")
        use = f"-{meta['subId'] + 1}" if meta.get("subId") else ""
        return markup.format(label=label, use=use, number=meta["id"] + 1)

    return render
