"""Writes scrapeflow/values/cldr_words.py from Babel's CLDR data: `util/run python -m util.make_cldr_words`.

Loading every locale takes half a second, which is too long for each run of the product.
"""

import pickle
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from babel import localedata
from babel.core import get_cldr_version, get_global, parse_locale
from babel.numbers import get_territory_currencies, list_currencies

from scrapeflow.values.locales.cldr import key_of
from scrapeflow.values.text import fold_word

TARGET = Path(__file__).parent.parent / "scrapeflow" / "values" / "cldr_words.py"
_DIRECTION_MARKS = re.compile("[\u200b-\u200f\u061c]")


def _own_data(locale: str) -> Any:
    """A locale's data without what it inherits. `localedata.load` would cache that for later callers."""
    return pickle.loads(Path(localedata.resolve_locale_filename(locale)).read_bytes())


def _leaves(data: Any) -> Iterator[str]:
    """The texts in nested locale data, without the aliases to other parts of it."""
    if isinstance(data, dict | tuple):
        for value in data.values() if isinstance(data, dict) else data:
            yield from _leaves(value)
    elif isinstance(text := getattr(data, "pattern", data), str):
        yield _DIRECTION_MARKS.sub("", text)


def _currency_signs() -> tuple[set[str], set[str]]:
    """Each sign with the current currencies that it stands for, and the signs that need no country.

    Such a sign is its currency's at home, is no lone letter, and is no other currency's anywhere.
    """
    in_use = {
        code for country in get_global("territory_currencies") for code in get_territory_currencies(country)
    }
    codes, at_home = defaultdict(set), set()
    for name in localedata.locale_identifiers():
        language, country, *_ = parse_locale(name)
        country = country or get_global("likely_subtags").get(language, "").rpartition("_")[2]
        for code, symbol in _own_data(name).get("currency_symbols", {}).items():
            sign = key_of(symbol)
            if code in in_use and sign.upper() not in in_use and sign:
                codes[sign].add(code)
                if code in get_territory_currencies(country) and not (len(sign) == 1 and sign.isalpha()):
                    at_home.add(sign)
    signs = {f"{sign}={','.join(sorted(own))}" for sign, own in codes.items()}
    return signs, {sign for sign in at_home if len(codes[sign]) == 1}


def tables() -> dict[str, set[str]]:
    before, after, symbols = set(), set(), set()
    for name in localedata.locale_identifiers():
        data = _own_data(name)
        for pattern in _leaves((data.get("compact_decimal_formats"), data.get("compact_currency_formats"))):
            words = re.split("0+", re.sub("['¤.]", "", pattern.partition(";")[0]))
            before.update(words[0].split()[-1:])
            after.add("_".join(words[-1].split()[:2]))
        symbols.update(symbol.rstrip(".") for symbol in _leaves(data.get("currency_symbols")))
    english = _own_data("en")
    unit_patterns = _leaves((english["unit_patterns"], _own_data("root")["unit_patterns"]))
    units = {pattern.replace("{0}", "").strip() for pattern in unit_patterns if "{0}" in pattern}
    names = {name.split()[-1] for name in _leaves(english["currency_names_plural"])}
    signs, unique_signs = _currency_signs()
    return {
        "MULTIPLIERS_BEFORE": {fold_word(word) for word in before if len(word) > 1 or not word.isascii()},
        "MULTIPLIERS_AFTER": set(map(fold_word, after)),
        "CURRENCY_CODES": set(list_currencies()),
        "CURRENCY_SYMBOLS": {symbol for symbol in symbols - list_currencies() if len(symbol.split()) == 1},
        "CURRENCY_SIGNS": signs,
        "UNIQUE_CURRENCY_SIGNS": unique_signs,
        "CURRENCY_NAMES": {fold_word(name) for name in names if name.isalpha()},
        "UNITS": {unit for unit in units if unit.isalpha() and len(unit) > 1},
    }


def module_text() -> str:
    text = (
        f'"""Words that stand beside numbers, from version {get_cldr_version()} of the Unicode CLDR.\n\n'
        "Made by util/make_cldr_words.py. The data is © Unicode, Inc., under the Unicode License v3.\n"
        'Multipliers and names are folded by `fold_word`, and "_" joins the two words of a phrase.\n"""\n'
    )
    for name, words in tables().items():
        lines = textwrap.fill(
            " ".join(sorted(words)).strip(), 100, break_on_hyphens=False, break_long_words=False
        )
        text += f'\n{name} = frozenset(\n    """\n{lines}\n""".split()\n)\n'
    return text


if __name__ == "__main__":
    TARGET.write_text(module_text(), encoding="utf-8")
