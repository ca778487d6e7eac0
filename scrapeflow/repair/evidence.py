"""One measure of the evidence that a column is a field: a weighted sum of signs, which must be above zero.

Most weights are those of a logistic model, fitted on the cases of util/score_repair.py and rounded. Where the
cases say little, as of `named_form` and `doubt`, they are set by the examples in tests/repair.
"""

from operator import mul
from typing import NamedTuple


class Signs(NamedTuple):
    """Each is 0 where it says nothing, and about 1 where it is plain."""

    likeness: float = 0.0
    """The values have the form and range of the earlier ones. Below 0, they have another."""
    closeness: float = 0.0
    """They are the same records' earlier values, edited. Below 0, they are unlike those."""
    shown_edit: float = 0.0
    """Such an edit is slight, and stands in the page's plain text."""
    known: float = 0.0
    """Earlier records had these very values."""
    name: float = 0.0
    """Its label, key or class is the field's."""
    named_form: float = 0.0
    """As `name`, for values whose form says something: numbers, codes, known values, or texts like many."""
    declared: float = 0.0
    """The page says that it is the field, and no earlier value of the record speaks against that."""
    confirmed: float = 0.0
    """The page both shows the values to people and states them for machines."""
    first: float = 0.0
    """It is a record's first text in such a place, and no later item of a list."""
    other_medium: float = 0.0
    """It is a text where the field was an attribute, or the reverse, unless that is meant to hold a value."""
    fill_gap: float = 0.0
    """The share of records that have it differs from the field's by so much."""
    size_gap: float = 0.0
    """Its values are so many doublings longer, shorter, greater or less."""
    place_cost: float = 0.0
    """As `learn` rates the place: more for a link, a menu or a footer."""
    doubt: float = 0.0
    """It has the label of something else, is struck out, is a number in a title, or is about the site."""
    aside: float = 0.0
    """A detail page says it about another record."""


_FOR_MANY = Signs(
    likeness=8.5,
    closeness=8.0,
    known=1.0,
    name=2.5,
    declared=1.5,
    first=1.2,
    other_medium=-4.0,
    fill_gap=-5.0,
    size_gap=-0.8,
    place_cost=-0.2,
    doubt=-2.0,
    aside=-8.0,
)
_FOR_FEW = Signs(
    likeness=4.0,
    closeness=5.0,
    shown_edit=2.0,
    name=2.9,
    named_form=7.0,
    declared=3.3,
    confirmed=2.4,
    first=4.7,
    other_medium=-1.5,
    fill_gap=-4.0,
    size_gap=-0.3,
    place_cost=-0.7,
    doubt=-1.0,
    aside=-3.0,
)
UNRELATED = -0.45
"""The closeness of values that say nothing of their records' earlier ones. Only a name makes up for it."""
_NEEDED_OF_MANY = 2.1
_NEEDED_OF_FEW = 10.4


def score_of(signs: Signs, *, is_many: bool) -> float:
    """Many values are known by their form. One or two texts have the form of any words, and need more."""
    weights, needed = (_FOR_MANY, _NEEDED_OF_MANY) if is_many else (_FOR_FEW, _NEEDED_OF_FEW)
    return float(sum(map(mul, signs, weights))) - needed


def reason_of(signs: Signs) -> str:
    """The chief signs, in words."""
    if signs.closeness > 0.1 and signs.closeness + signs.likeness > 0.5:
        return "nearly the same values"
    if signs.name > 0.5:
        return "its label or name, and the form of its values"
    return "the form and range of its values"
