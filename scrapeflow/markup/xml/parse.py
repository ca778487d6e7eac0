"""XML bytes to a tree, with nothing fetched from outside the document."""

import re
from typing import Any

from lxml import etree

from scrapeflow.core.errors import BadValue
from scrapeflow.core.limits import DEFAULT_LIMITS, Limits
from scrapeflow.markup.xml import tree as tree

_ADVICE = (
    ("Entity '", "DTDs and external entities are never read, so the document itself must declare it"),
    ("EntityRef|xmlParseEntityRef", "write & as &amp;"),
    ("Premature end", "it is cut short"),
    ("Extra content", "a document has one root element"),
)
_MOST_LEVELS = 2048
_ENTITY_OUTSIDE_CDATA = rb"(?s)<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|&(\w+);"


class _EmptyDtds(etree.Resolver):
    """With `collect_ids` off, libxml2 asks for a document's DTD whatever `load_dtd` says."""

    def resolve(self, _url: str, _public_id: str, context: Any) -> Any:  # type: ignore[override]
        return self.resolve_string("", context, base_url=None)


def parse_xml(content: bytes, first_line: int = 1, limits: Limits = DEFAULT_LIMITS) -> Any:
    """The root element of a document in UTF-8, whatever its declaration says."""
    try:
        root = _parse(content)
    except etree.XMLSyntaxError as error:
        if not content.strip():
            raise BadValue("it is empty: there is no XML", "empty_input") from None
        raise _fault(error, content, first_line, limits) from None
    if limits.nesting < _MOST_LEVELS and (too_deep := root.xpath("/*" * (limits.nesting + 1))):
        raise limits.too_deep("the XML", line=too_deep[0].sourceline + first_line - 1)
    return root


def _parse(content: bytes, *, recover: bool = False) -> Any:
    # The limits that `huge_tree` lifts are on the size of a text; entity expansion stays limited.
    options: dict[str, Any] = {"resolve_entities": "internal", "collect_ids": False, "recover": recover}
    parser: Any = etree.XMLParser(encoding="utf-8", no_network=True, huge_tree=True, **options)
    parser.resolvers.add(_EmptyDtds())
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError:
        errors = {entry.type_name for entry in parser.error_log}
        if errors & {"ERR_UNDECLARED_ENTITY", "WAR_UNDECLARED_ENTITY"}:
            if (spelled := _without_html_entities(content)) != content:
                return _parse(spelled)
        # A namespace's name may have spaces and accents; lxml takes the warning about them for an error.
        if not recover and errors == {"WAR_NS_URI"}:
            return _parse(content, recover=True)
        raise


def _without_html_entities(content: bytes) -> bytes:
    """Feeds use HTML's names, such as &nbsp;, without declaring them. Each becomes its number."""
    from html.entities import html5

    declared = set(re.findall(rb"<!ENTITY\s+(\w+)", content))

    def as_number(found: re.Match[bytes]) -> bytes:
        characters = html5.get(f"{found[1].decode()};", "") if found[1] and found[1] not in declared else ""
        return b"".join(b"&#%d;" % ord(character) for character in characters) or found[0]

    return re.sub(_ENTITY_OUTSIDE_CDATA, as_number, content)


def _fault(error: etree.XMLSyntaxError, content: bytes, first_line: int, limits: Limits) -> BadValue:
    line = (error.lineno or 1) + first_line - 1
    reason = re.sub(r"\s*, line \d+, column \d+$", "", error.msg).strip()
    reason = re.sub(r"(?<= line )\d+", lambda number: str(int(number[0]) + first_line - 1), reason)
    if reason.startswith("Excessive depth"):
        return limits.too_deep("the XML", _MOST_LEVELS, line=line)
    if reason.startswith("Maximum entity amplification"):
        return BadValue(
            "its entities expand to more than 1 MB and five times its size", "too_large", line=line
        )
    advice = next((f"; {text}" for pattern, text in _ADVICE if re.match(pattern, reason)), "")
    if re.search(rb"(?i)<!doctype html|<html", content[:200]):
        advice = 'it looks like HTML, which the "html" reader takes'
        return BadValue(f"not well-formed XML: {reason}", "bad_xml", line=line, advice=advice)
    return BadValue(f"not well-formed XML: {reason}{advice}", "bad_xml", line=line)
