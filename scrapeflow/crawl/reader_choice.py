"""Chooses the block and the reader for each fetched page."""

from collections.abc import Mapping

from scrapeflow.core.errors import BadValue
from scrapeflow.crawl.pages import FetchedPage
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.plan import Plan


class ReaderChoice:
    """`plans` are the blocks' that the outputs were made for, and `reader` is that of the unnamed block."""

    def __init__(self, checked: CheckedConfig, plans: Mapping[str, Plan], reader: str) -> None:
        self._checked, self._plans = checked, plans
        self._usual = {name: checked.of_block(name).likeliest_reader() for name in plans if name} | {
            "": reader
        }

    def plan(self, block: str, reader: str = "") -> Plan:
        return self._checked.of_block(block).plan(reader or self._usual[block])

    def choose(self, page: FetchedPage) -> None:
        """A page whose reader would give records of another shape gets a fault."""
        page.block = self._checked.block_for(page.address_or_name) or ""
        checked, usual = self._checked.of_block(page.block), self._usual[page.block]
        page.reader = "" if checked.config.reader else page.kind or usual
        plan = checked.plan(page.reader) if checked.fits(page.reader) else None
        expected = self._plans.get(page.block) or self.plan(page.block)
        if plan and (plan is expected or plan.shape == expected.shape):
            page.document.encoding = plan.encoding or page.document.encoding
        else:
            message = f'it is {page.reader}, and the paths are for {usual}; if it is not, set "reader"'
            page.document.fault = BadValue(message, "bad_input")
