"""The words with which reports and spreadsheet programs label a total.

A label is one sign among several: no row is a total by its label alone, and `totals` needs none to find one.
"""

import re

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
    """.casefold()
    .encode()
    .split()
)
_QUALIFIERS = frozenset(
    "grand sub sous gran general général geral generale genel ara общий cộng końcowa".encode().split()
)
_UNSPACED_WORDS = re.compile(r"[合小総總总集共累]\s*[計计]|汇总|匯總|總和|总和|[합소총]\s*계|รวม")
_ENDS_OF_SPACED_LABELS = (" alt ", "計", "计", "계")
_NOT_LETTERS = b"0123456789!#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
_AS_SPACES = bytes.maketrans(_NOT_LETTERS, b" " * len(_NOT_LETTERS))


def _words(text: str) -> list[bytes]:
    plain = text.casefold().replace("\xa0", " ").replace("：", " ").replace("i alt", "ialt")
    return plain.encode(errors="replace").translate(_AS_SPACES, b'"').split()


def column_mentions_total(column: bytes) -> bool:
    """`mentions_total` for a whole column in UTF-8, which as a rule looks at each distinct word once."""
    words = (b" %b " % b" ".join(set(column.translate(_AS_SPACES).split()))).decode(errors="replace").lower()
    needs_order = any(end in words for end in _ENDS_OF_SPACED_LABELS)
    return mentions_total(column.decode(errors="replace") if needs_order else words)


def mentions_total(text: str) -> bool:
    """As in "North Total", but also "Total Recall"."""
    return not _WORDS.isdisjoint(_words(text)) or (not text.isascii() and bool(_UNSPACED_WORDS.search(text)))


def is_total_label(text: str) -> bool:
    """As in "Grand total:", with no other word."""
    return mentions_total(text) and _WORDS.union(_QUALIFIERS).issuperset(
        _words(_UNSPACED_WORDS.sub("", text))
    )
