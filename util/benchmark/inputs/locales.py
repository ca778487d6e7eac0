"""The same dates and amounts as several languages write them, in a CSV file for each."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from babel.dates import get_month_names

_START = datetime(1995, 1, 1)
_DAYS = 30 * 365


def _write(folder: Path, language: str, values: Iterable[str]) -> None:
    with (folder / f"{language}.csv").open("w", encoding="utf-8") as file:
        file.write("id;value\n")
        file.writelines(f"{number};{value}\n" for number, value in enumerate(values))


def _write_moments(folder: Path, moments: list[datetime], patterns: dict[str, str]) -> None:
    for language, pattern in patterns.items():
        months = dict(get_month_names(locale=language))
        _write(folder, language, (pattern.format(moment, months[moment.month]) for moment in moments))


def write_dates(folder: Path, random: Random, count: int) -> None:
    days = [_START + timedelta(random.randrange(_DAYS)) for _ in range(count)]
    _write_moments(folder, days, {"en": "{1} {0.day}, {0.year}", "de": "{0.day}. {1} {0.year}"})


def write_times(folder: Path, random: Random, count: int) -> None:
    """Hardly any comes twice, so remembering earlier ones doesn't help."""
    times = [_START + timedelta(minutes=random.randrange(_DAYS * 24 * 60)) for _ in range(count)]
    patterns = {"en": "{1} {0.day}, {0.year} at {0:%H:%M}", "de": "{0.day}. {1} {0.year} um {0:%H:%M} Uhr"}
    _write_moments(folder, times, patterns)


def write_german_times(folder: Path, random: Random, count: int) -> None:
    write_times(folder, random, count)
    (folder / "en.csv").unlink()


def write_amounts(folder: Path, random: Random, count: int) -> None:
    amounts = [f"{random.lognormvariate(6, 2):,.2f}" for _ in range(count)]
    _write(folder, "en", (f"€{amount}" for amount in amounts))
    for language, group in (("de", "."), ("fr", "\u202f")):
        marks = str.maketrans(",.", f"{group},")
        _write(folder, language, (f"{amount.translate(marks)}\u00a0€" for amount in amounts))
