"""The `locale` that pages declare in their `lang`."""

import json
import re
from collections.abc import Iterable
from typing import Any

from scrapeflow.core.document import Page
from scrapeflow.markup.dom import is_element

_READS_BY_LOCALE = re.compile(r'"(?:int|float|decimal|date|datetime|currency)"')


def declared_locale(pages: Iterable[Page]) -> str | None:
    """None unless all of them name the same known one.

    A bare "en" is the default of most templates, and says nothing about the order of day and month.
    """
    tags = {_lang(page).strip().replace("_", "-") for page in pages}
    if len(tags) != 1 or (tag := tags.pop()).lower() in ("", "en"):
        return None
    from scrapeflow.values.locales.cldr import find_locale

    try:
        find_locale(tag)
    except ValueError:
        return None
    return tag


def _lang(page: Page) -> str:
    html = next(iter(page.root.select("html")), page.root)
    return (html.attr("lang") or html.attr("xml:lang") or "") if is_element(html) else ""


def with_locale(config: dict[str, Any], locale: str | None) -> dict[str, Any]:
    """The config with the locale, if it has a filter to which that matters."""
    is_needed = _READS_BY_LOCALE.search(json.dumps(list(config["imports"].values())))
    return {"locale": locale, **config} if locale and is_needed else config
