"""CSS selectors for XML, whose names keep their case and may have a prefix.

cssselect keeps both, but lacks `:scope`, `:not(a, b)`, `:is(a b)` and `:nth-child(2 of a)`.
"""

import re

from scrapeflow.markup.css import STRING, Selector, parse_selector, to_xpath

_NAME = r"[^\W\d][\w-]*(?:(?:\\[:.]|\|(?!=))[\w-]+)*"
_PIECES = re.compile(
    rf"""{STRING}|=[^\]"']*|:(?:contains|lang|nth-[\w-]+)\([^"')]*\)?"""
    rf"|[.#:](?:[\w-]|\\.)+|(?:\*\|)?(?P<name>{_NAME})(?<![\"']\s[is])"
)


def selector_as_xpath(selector: str) -> tuple[str, str]:
    """The XPath from an element, and the one from the document."""
    names: list[str] = []

    def stand_in(found: re.Match[str]) -> str:
        # The translator is made for HTML: it would lower the names and drop their prefixes.
        if found["name"] is None:
            return found[0]
        names.append(found["name"].replace("\\", "").replace("|", ":"))
        return f"name--{len(names) - 1}--"

    from_element, from_document = [], []
    for elements, ending in parse_selector(selector):
        path = to_xpath([Selector(_PIECES.sub(stand_in, elements), ending)])
        path = re.sub(r"(?<=[:/])\*\[name\(\) = '(name--\d+--)'(?:\]|( and ))", _as_name_test, path)
        path = re.sub(r"name\(\) = '(name--\d+--)'", r"self::\1", path)
        path = re.sub(r"name--(\d+)--", lambda found: names[int(found[1])], path)
        from_element.append(path)
        from_document.append(path if path.startswith("self::") else f"/{path}")
    return " | ".join(from_element), " | ".join(from_document)


def _as_name_test(found: re.Match[str]) -> str:
    return f"{found[1]}[" if found[2] else found[1]
