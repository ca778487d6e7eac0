"""The ISO 4217 code of the currency that a price names."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache

from babel.core import get_global
from babel.numbers import get_territory_currencies

from scrapeflow.core.errors import BadValue
from scrapeflow.values import cldr_words
from scrapeflow.values.locales.cldr import find_locale, folded, key_of, plain_text, section
from scrapeflow.values.locales.multipliers import multipliers_of
from scrapeflow.values.number_words import CUSTOMARY_CURRENCIES
from scrapeflow.values.text import ELEMENT_EDGE, is_unspaced

_MOST_WORDS = 4
_AMOUNT = re.compile(r"[-+−(]?\d(?:[.,'’٫٬ ]?\d)*(?:[.,:/][-–]+)?")
_BETWEEN_WORDS = re.compile(r"[\s,:;()\[\]*|=~\-–—−]+|(?<!\b[SB])/")


def _signs() -> dict[str, set[str]]:
    signs = defaultdict(set)
    for entry in cldr_words.CURRENCY_SIGNS:
        sign, _, codes = entry.rpartition("=")
        signs[sign].update(codes.split(","))
    return signs


def _currencies_of_country(name: str) -> tuple[set[str], set[str]]:
    """Those of the locale's country; and if it names none, its likeliest one's, and the other speakers'."""
    locale = find_locale(name)
    if locale.territory:
        return set(get_territory_currencies(locale.territory)), set()
    likely = get_global("likely_subtags")
    country = likely.get(str(locale), likely.get(locale.language, "")).rpartition("_")[2]
    others = {
        code
        for other, languages in get_global("territory_languages").items()
        if languages.get(locale.language, {}).get("official_status")
        for code in get_territory_currencies(other)
    }
    own = set(get_territory_currencies(country))
    return own, others - own


class CurrencyReader:
    def __init__(self, locale: str | None) -> None:
        self._locale = locale
        self._own, self._of_other_speakers = _currencies_of_country(locale) if locale else (set(), set())
        self._signs = _signs()
        # English has the signs that the world takes for one currency, such as "£", besides its own two.
        english = find_locale("en").currency_symbols
        self._major = {code for code, sign in english.items() if sign != code}
        self._world: dict[str, str] = {
            key_of(sign): code for code, sign in english.items() if sign not in ("$", "¥")
        }
        self._names: dict[str, set[str]] = defaultdict(set)
        self._words: dict[str, set[str]] = defaultdict(set)
        for language in {"en", locale or "en"}:
            self._add_names(language)
        self._read_form = lru_cache(1024)(self._codes_in)

    def _add_names(self, language: str) -> None:
        plurals = section(language, "currency_names_plural")
        for code, singular in find_locale(language).currencies.items():
            for name in (singular, *plurals.get(code, {}).values()) if code in _in_use() else ():
                self._names[key_of(name)].add(code)
                for word in name.split():
                    self._words[key_of(word)].add(code)
                # Customary abbreviations, such as "Fr.", "TL" and "грн", are letters of the name in order.
                for short in CUSTOMARY_CURRENCIES if code in self._own else ():
                    if re.search(r"\b" + ".*".join(key_of(short)), folded(name)):
                        self._words[key_of(short)].add(code)

    def read(self, text: str) -> str | None:
        """None for a number with nothing beside it."""
        try:
            return self._read_form(_AMOUNT.sub("0", plain_text(text.replace(ELEMENT_EDGE, " "))))
        except BadValue as fault:
            raise BadValue(fault.message, fault.code, value=text) from None

    def _codes_in(self, form: str) -> str | None:
        pieces = [list(filter(None, _BETWEEN_WORDS.split(piece))) for piece in form.split("0")]
        if not any(word.strip(".") for piece in pieces for word in piece):
            return None
        # Only what stands at an amount counts: "ALL" and "TOP" are codes, and words too.
        nearest = [self._nearest(words, at_end=True) for words in pieces[:-1]]
        nearest += [self._nearest(words, at_end=False) for words in pieces[1:] or pieces]
        mentions = [mention for found in nearest for mention in found]
        if not mentions:
            if (rest := self._without_multiplier(form)) != form:
                return self._codes_in(rest)
            advice = 'set the top-level "locale" with its country, or map it with lookup'
            raise BadValue(f"it names no known currency; {advice}", "bad_currency")
        named = [self._candidates(mention) for mention in mentions]
        # A code or a name settles the sign beside it, as in "$5 CAD".
        codes = set.intersection(*named)
        if not codes:
            raise BadValue("it names several currencies; pick one price with regex", "bad_currency")
        # A word of another currency's name casts doubt on a shared sign, as in "$5 Canadian".
        hints = [self._words.get(key_of(word), set()) for words in pieces for word in words]
        code = self._settle(codes, mentions)
        if code and all(len(hint) != 1 or hint & codes <= {code} for hint in hints):
            return code
        raise BadValue(
            f'"{mentions[0]}" is not one currency everywhere; set the top-level "locale" with '
            'its country, such as "en-CA", or map it with lookup',
            "ambiguous_currency",
        )

    def _without_multiplier(self, form: str) -> str:
        """One may stand between the amount and its currency, as in "1,5 Mio. €"."""
        try:
            return multipliers_of(self._locale).split(form)[0]
        except BadValue:
            return form

    def _nearest(self, words: list[str], *, at_end: bool) -> list[str]:
        """The currencies among the words next to an amount, up to the first word that is none."""
        for count in range(min(len(words), _MOST_WORDS), 0, -1):
            near, rest = (words[-count:], words[:-count]) if at_end else (words[:count], words[count:])
            if self._candidates(phrase := " ".join(near)):
                beyond = rest[-1:] if at_end else rest[:1]
                if beyond and beyond[0].strip(".") in _in_use():
                    return [phrase, *beyond]
                # The letters of an unknown sign, as in "CDN $5".
                is_cut = beyond and len(phrase) == 1 and re.fullmatch(r"[A-Z]{1,3}", beyond[0])
                return [] if is_cut and at_end and phrase == "$" else [phrase]
        if words and not at_end and is_unspaced(words[0][0]) and len(words[0]) > 1:
            return self._nearest([words[0][:_MOST_WORDS][:-1]], at_end=False)
        if words and at_end and unicodedata.category(words[-1][-1]) == "Sc" and not words[-1][:-1].isascii():
            return self._nearest([words[-1][-1]], at_end=True)
        return []

    def _candidates(self, phrase: str) -> set[str]:
        key, bare = key_of(phrase), phrase.strip(".")
        if bare in cldr_words.CURRENCY_CODES:
            return {bare}
        if key.upper() in self._major | self._own:
            return {key.upper()}
        by_sign, by_word = self._signs.get(key, set()), self._words.get(key, set())
        # Abroad, letters count only as CLDR spells them: "KM" is a currency, but "km" and "da" are not.
        is_spelt_so = not key.isalpha() or (len(bare) > 1 and bare in cldr_words.CURRENCY_SYMBOLS)
        if by_sign and (is_spelt_so or by_sign & self._own):
            return by_sign
        return self._names.get(key) or (by_word if by_word & self._own else set())

    def _settle(self, codes: set[str], mentions: list[str]) -> str | None:
        if len(own := codes & self._own) == 1 and codes.isdisjoint(self._of_other_speakers):
            return min(own)
        for mention in mentions:
            key = key_of(mention)
            if self._world.get(key) in codes:
                return self._world[key]
            is_code = mention.strip(".").upper() in codes
            # Letters beside a sign name its country, as in "UK£".
            is_code |= len(key) > 1 and not key.isalpha()
            if len(codes) == 1 and (is_code or key in cldr_words.UNIQUE_CURRENCY_SIGNS or key in self._names):
                return min(codes)
        return None


@cache
def _in_use() -> set[str]:
    """The currencies that are legal tender somewhere."""
    countries = get_global("territory_currencies").values()
    return {code for history in countries for code, _, end, is_tender in history if is_tender and not end}
