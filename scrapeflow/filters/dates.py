"""Filters on dates and times."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import Any

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Filter, Place
from scrapeflow.core.shape import Shape
from scrapeflow.values.dates import DateReader

_CACHE_SIZE = 50_000


class DateTime(Filter):
    """A date and time, in strptime formats, `epoch_s` or `epoch_ms`; `relative` reads "yesterday"."""

    shortcut_takes_blanks = False

    def __init__(
        self, format: str | list[str] | None = None, relative: bool = False, *, place: Place
    ) -> None:
        formats = [format] if isinstance(format, str) else format or []
        self._reader = DateReader(formats, place.setting.conventions)
        self._cached_read = lru_cache(_CACHE_SIZE)(self._read_function())
        self._now, self.needs_page = place.setting.now, relative
        if relative:
            from scrapeflow.values.locales.relative_dates import RelativeReader

            self._relative = RelativeReader(place.setting.conventions)
            # Asking for it marks the plan as one that depends on the time.
            place.setting.variable("now")

    def _read_function(self) -> Callable[[Any], Any]:
        return self._reader.read_datetime

    def gives(self) -> Shape:
        # A time that is counted from another has a zone.
        return Shape(datetime, zoned=self._reader.zoned or (None if self.needs_page else self._reader.zoned))

    def apply(self, value: Any, page: Page | None = None) -> Any:
        if type(value) is not str:
            return self._read_function()(value)
        if page and (moment := self._relative.read(value, page.document.fetched or self._now)):
            return self._read_function()(moment)
        try:
            return self._cached_read(value)
        except BadValue as fault:
            if page and fault.code == "bad_date":
                fault.message += "; a relative phrase must be one of the locale's, with its count in digits"
            raise

    def shortcut(self, values: Sequence[Any]) -> Sequence[Any] | None:
        return self._reader.read_datetime_column(values)


class Date(DateTime):
    """A date, in strptime formats, `epoch_s` or `epoch_ms`; `relative` reads "yesterday"."""

    def _read_function(self) -> Callable[[Any], Any]:
        return self._reader.read_date

    def gives(self) -> Shape:
        return Shape(date)

    def shortcut(self, values: Sequence[Any]) -> Sequence[Any] | None:
        return self._reader.read_date_column(values)


class FormatDate(Filter):
    """A date as text, in a strftime format."""

    def __init__(self, format: str, *, place: Place) -> None:
        if place.shape.type not in (date, datetime, object):
            raise ValueError("format_date takes a date; put date or datetime before it")
        self._format = format

    def apply(self, moment: Any) -> str:
        if not isinstance(moment, date):
            raise BadValue("format_date takes a date; put date or datetime before it", "bad_date")
        return moment.strftime(self._format)


FILTERS = {"date": Date, "datetime": DateTime, "format_date": FormatDate}
