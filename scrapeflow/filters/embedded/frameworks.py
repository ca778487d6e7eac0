"""The data that Next.js and Nuxt put into their pages."""

from typing import Any, ClassVar

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Place
from scrapeflow.core.nodes import TREES, select_from
from scrapeflow.core.unreadable import Unreadable
from scrapeflow.filters.embedded import devalue, flight
from scrapeflow.filters.embedded.hop import T
from scrapeflow.filters.embedded.json import FromJson
from scrapeflow.filters.embedded.references import within_limits


class _FromPayload(FromJson):
    """Takes a page, in which it finds the scripts, or a payload as text."""

    _what: ClassVar[str]
    _scripts_path: ClassVar[str]
    _when_absent: ClassVar[str]

    def __init__(self, path: str = "@", *, place: Place) -> None:
        super().__init__(path, place=place)
        self._scripts = place.setting.new_reader("html", {}).compile_path(f"xpath:{self._scripts_path}")

    def apply(self, value: T, page: Page) -> Any:
        if type(value) not in TREES:
            return super().apply(value, page)
        scripts = tuple(select_from(value, self._scripts, page))
        if not scripts:
            raise BadValue(self._when_absent, "no_match")
        parsed = page.memo.setdefault(self._cache_key, {})
        if scripts not in parsed:
            parsed[scripts] = self._parse_scripts(scripts, page)
        return self._select(parsed[scripts], page)

    def _parse_scripts(self, scripts: tuple[Any, ...], page: Page) -> Any:
        return self._parse("\n".join(map(self._text_of, scripts)), page)

    def _parse(self, text: str, page: Page) -> Any:
        page.document.has_unreadable = True
        return within_limits(self._what, self._reader.setting.limits, lambda: self._resolve(text, page))

    def _resolve(self, text: str, page: Page) -> Any:
        raise NotImplementedError


class FromFlight(_FromPayload):
    """The props of a Next.js App Router page's components, as a list, and a JMESPath on it."""

    _what = flight.WHAT
    _scripts_path = f"//script[contains(., '{flight.PUSH}')]"
    _when_absent = (
        "the page has no Next.js App Router payload; for the Pages Router, use from_json on #__NEXT_DATA__"
    )

    def _resolve(self, text: str, page: Page) -> Any:
        payload = text.encode(errors="replace") if flight.is_stream(text) else flight.pushed_payload(text)
        return flight.Flight(payload, lambda row: self._load(row, page).root).objects()


class FromNuxt(_FromPayload):
    """The data and state of a Nuxt 3 page, and a JMESPath on them."""

    _what = devalue.WHAT
    _scripts_path = "//script[@id = '__NUXT_DATA__' or @data-nuxt-data]"
    _when_absent = "the page has no Nuxt 3 payload, which is a <script> with the id __NUXT_DATA__"

    def _parse_scripts(self, scripts: tuple[Any, ...], page: Page) -> Any:
        if len(scripts) > 1:
            message = f"the page has {len(scripts)} Nuxt payloads; give from_nuxt the ::text of one script"
            raise BadValue(message, "many_matches")
        root = super()._parse_scripts(scripts, page)
        elsewhere = TREES[type(scripts[0])].attribute(scripts[0], "data-src")
        if elsewhere and type(root) is dict and not root.get("data"):
            advice = 'read that file with ["to_string(@)", "from_nuxt"]'
            root["data"] = Unreadable(f"this page keeps its data in {elsewhere}; {advice}", elsewhere)
        return root

    def _resolve(self, text: str, page: Page) -> Any:
        return devalue.Devalue(self._load(text, page).root).value()


FILTERS = {"from_flight": FromFlight, "from_nuxt": FromNuxt}
