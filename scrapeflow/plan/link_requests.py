"""The request that a match of `next` or `follow` stands for."""

import re
from collections.abc import Mapping
from typing import Any

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.nodes import TREES
from scrapeflow.core.request import Request
from scrapeflow.values.links import address_of, link_in, target_of


def request_for(match: Any, page: Page) -> Request | None:
    """For a URL, an element with `href` or `src`, a form, or `$headers`; None if it leads nowhere."""
    tree = TREES.get(type(match))
    if hasattr(match, "fields") or (tree and tree.tag(match) == "form"):
        from scrapeflow.markup.forms import submit_form

        return submit_form(match, page) if tree else submit_form(match.node, page, match.fields)
    if tree:
        link = link_in(match)
    elif isinstance(match, dict) and match == page.document.headers:
        link = next_link_in(match)
    elif match is None or match is False or isinstance(match, str):
        link = match or None
    else:
        raise BadValue('a link is a URL, or an element with "href" or "src"', "bad_link", value=match)
    url = link and target_of(link, page)
    return Request(url, referrer=address_of(page)) if url else None


def next_link_in(headers: Mapping[str, str]) -> str | None:
    """The link that a response's `Link` header gives as the next."""
    found = re.search(r"""<([^>]*)>[^<]*?;\s*rel="?(?:[\w ]* )?next\b""", headers.get("link", ""), re.I)
    return found[1] if found else None


def is_disabled(match: Any) -> bool:
    """Whether it is an element that is marked as a pager marks the button on its last page."""
    return _is_marked_disabled(match) or _is_marked_disabled(getattr(match, "parent", None))


def _is_marked_disabled(node: Any) -> bool:
    marks = tree.attributes(node) if (tree := TREES.get(type(node))) else None
    if not marks:
        return False
    return (
        "disabled" in marks
        or marks.get("aria-disabled") == "true"
        or "disabled" in marks.get("class", "").split()
    )


def script_in(match: Any) -> str | None:
    """For a match that leads to no page, the `javascript:` link or the `onclick` that it has instead."""
    if is_disabled(match):
        return None
    tree = TREES.get(type(match))
    if tree and (handler := tree.attribute(match, "onclick")):
        return f"javascript:{handler}"
    link = str(tree.attribute(match, "href") if tree else match).strip()
    if link == "#" or (tree and tree.tag(match) == "button"):
        # Such a control does nothing, unless a script listens to it.
        return "javascript:"
    return link if link.lower().startswith("javascript:") else None
