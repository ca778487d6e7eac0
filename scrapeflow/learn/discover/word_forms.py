"""Knows a word in the singular and the plural, in any language, by their common start."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import takewhile

_ONCE_EACH_ABOVE = 0.8


def common_start(words: Iterable[str]) -> str:
    columns = takewhile(lambda letters: len(set(letters)) == 1, zip(*words, strict=False))
    return "".join(letters[0] for letters in columns)


def are_forms(one: str, other: str) -> bool:
    """Whether they are one word, with at most a short ending between them."""
    short, long = sorted((one, other), key=len)
    shared = len(common_start((one, other)))
    is_ending = len(long) - len(short) <= 2 and long[shared:].isalpha()
    return one == other or (is_ending and shared >= max(3, len(short) - 1))


class RecordWords:
    """Words that may be labels, from those that each record has."""

    def __init__(self, records: Iterable[Iterable[str]]) -> None:
        self._records: dict[str, list[int]] = defaultdict(list)
        for number, words in enumerate(records):
            for word in words:
                self._records[word].append(number)
        self.forms = cache(self._forms)

    def _forms(self, word: str) -> list[str]:
        """The word with its singular or plural, which no record has beside it. The longest is first."""
        own = set(self._records.get(word, ()))
        near = (other for other in self._records if other[:3] == word[:3] and are_forms(word, other))
        others = (other for other in near if own.isdisjoint(self._records[other]))
        return sorted({word, *others}, key=lambda form: (-len(form), form))

    def count(self, word: str) -> int:
        """How many records have it. Zero if they tend to have it twice, since it then tells nothing apart."""
        numbers = [number for form in self.forms(word) for number in self._records.get(form, ())]
        return len(numbers) if len(set(numbers)) > _ONCE_EACH_ABOVE * len(numbers) else 0

    def begins_another(self, word: str) -> bool:
        return any(other.startswith(word) and other not in self.forms(word) for other in self._records)
