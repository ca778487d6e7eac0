"""The words with which reports and spreadsheet programs label a total.

A label is one sign among several: no row is a total by its label alone, and `totals` needs none to find one.
"""

import re
import string

_WORDS = frozenset(
    """
    total totals subtotal subtotals sum totale totali totaal totales totaux totalt totais totala subtotale
    subtotaal eindtotaal summe summen gesamt insgesamt zusammen gesamtsumme zwischensumme endsumme ergebnis
    gesamtergebnis teilergebnis suma soma somma somme summa delsumma totalsumma sammanlagt ialt samtals
    yhteensä kokku
    kopā viso razem ogółem łącznie celkem součet mezisoučet spolu celkom súčet skupaj ukupno összesen
    összeg végösszeg toplam cəmi gjithsej jumlah jumla kabuuan tổng σύνολο άθροισμα итого итог всего сумма
    разом всього усього підсумок общо укупно вкупно барлығы ընդամենը ჯამი סה״כ סהכ סך المجموع مجموع الإجمالي
    إجمالي الاجمالي جمع कुल योग মোট மொத்தம்
    """.casefold().split()
)
_QUALIFIERS = frozenset(
    "grand sub sous gran general général geral generale genel ara общий промежуточный cộng końcowa".split()
)
_UNSPACED_WORDS = re.compile("[合小総總总集共累][計计]|汇总|匯總|總和|总和|[합소총]계|รวม")
_SPACES = str.maketrans(
    dict.fromkeys(string.punctuation.replace('"', "") + string.digits + "：（）", " ") | {'"': None}
)


def mentions_total(text: str) -> bool:
    """As in "North Total", but also "Total Recall"."""
    words = text.casefold().translate(_SPACES).split()
    return not _WORDS.isdisjoint(words) or (not text.isascii() and bool(_UNSPACED_WORDS.search(text)))


def is_total_label(text: str) -> bool:
    """As in "Grand total:", with no other word."""
    words = _UNSPACED_WORDS.sub("", text).casefold().translate(_SPACES).split()
    return mentions_total(text) and all(word in _WORDS or word in _QUALIFIERS for word in words)
