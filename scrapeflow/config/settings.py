"""The top-level keys that hold for a whole run."""

import re
from datetime import UTC, datetime
from typing import Annotated

from scrapeflow.core.errors import ConfigError, did_you_mean
from scrapeflow.core.limits import DEFAULT_LIMITS, Limits
from scrapeflow.core.options import Bounds, Options, checks, option
from scrapeflow.values.conventions import Conventions, DecimalMark


class Expect(Options):
    min_records: int | None = option(
        None, "The fewest records that a run may have; 0 allows an empty run or input.", ge=0
    )
    filled: dict[str, Annotated[float, Bounds(ge=0, le=1)]] = option(
        {}, 'The least share of records in which a field has a value, as in {"price": 0.95}.'
    )
    usually_filled: dict[str, Annotated[float, Bounds(gt=0, lt=1)]] = option(
        {}, "The usual share for an optional field; a long run fails below a tenth of it."
    )


class Settings(Options):
    plugins: list[str] = option([], "Python files or modules to load first.")
    locale: str | None = option(
        None, 'The language of numbers and dates, such as "de" or "en-GB".', min_length=1
    )
    decimal: DecimalMark | None = option(None, 'The decimal mark of all numbers, "." or ",".')
    dayfirst: bool | None = option(None, "Whether 04/07/2025 is in July.", strict=True)
    timezone: str | None = option(
        None, 'The zone of times that name none, such as "Europe/Oslo".', min_length=1
    )
    rejects: str | None = option(
        None, "A JSON Lines file to which bad records are appended, so that the run can go on.", min_length=1
    )
    changes: str | None = option(
        None,
        "A JSON Lines file that gets a line for each row that is inserted, updated or removed.",
        min_length=1,
    )
    max_rejects: Annotated[int, Bounds(strict=True)] | str | None = option(
        None, 'A count of rejects, or a share such as "5%", beyond which the run fails.'
    )
    checkpoint: bool = option(
        False, "Whether the run commits as it goes, and passes over inputs that are done.", strict=True
    )
    expect: Expect | None = option(None, "What the records must amount to, or the run fails.")
    limits: Limits | None = option(None, "The sizes and times past which an input is refused.")

    @property
    def may_be_empty(self) -> bool:
        return bool(self.expect and self.expect.min_records == 0)

    @checks("locale")
    def _known_locale(cls, name: str | None) -> str | None:
        if name:
            from scrapeflow.values.locales.cldr import find_locale

            find_locale(name)
        return name

    @checks("timezone")
    def _known_zone(cls, name: str | None) -> str | None:
        import zoneinfo

        try:
            return name and zoneinfo.ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            hint = did_you_mean(str(name), sorted(zoneinfo.available_timezones()))
            raise ValueError(f'unknown zone "{name}"{hint or "; write one such as Europe/Oslo"}') from None

    @checks("max_rejects")
    def _count_or_share(cls, most: int | str | None) -> int | str | None:
        if most is not None and not re.fullmatch(r"\d+|(100|\d?\d(\.\d+)?) ?%", str(most)):
            raise ValueError('it is a count, or a share such as "5%"')
        return int(most) if isinstance(most, str) and most.isdigit() else most

    @property
    def conventions(self) -> Conventions:
        if not self.timezone:
            return Conventions(self.decimal, self.dayfirst, None, self.locale)
        from zoneinfo import ZoneInfo

        return Conventions(self.decimal, self.dayfirst, ZoneInfo(self.timezone), self.locale)

    def run_time(self, given: datetime | str | None) -> datetime:
        """The value of `$now`, in UTC. A time that names no zone is in the config's, or else in UTC."""
        if given is None:
            return datetime.now(UTC).replace(microsecond=0)
        try:
            time = given if isinstance(given, datetime) else datetime.fromisoformat(str(given))
            return time.replace(tzinfo=time.tzinfo or self.conventions.timezone or UTC).astimezone(UTC)
        except (ValueError, OverflowError):
            raise ConfigError(f'--now: "{given}" is no time such as 2025-07-04T02:00:00Z') from None

    @property
    def effective_limits(self) -> Limits:
        return self.limits or DEFAULT_LIMITS
