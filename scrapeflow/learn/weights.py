"""The costs by which `learn` ranks candidates. A chain's cost is the sum of its parts', and the lowest wins.

A name that ends in BONUS is taken off, one in SHARE is a factor, and one in BELOW, ABOVE or UP_TO is a
threshold. After a change, `util/score_learning.py` shows what it did.
"""

from types import MappingProxyType


class LocationCost:
    """Where an example shows. People copy what they see in the page's main part."""

    BY_ATTRIBUTE = MappingProxyType({"content": 1.4, "datetime": 0.0, "href": 0.8, "src": 0.8})
    PART_AFTER_LABEL = 0.6
    PART_OF_KNOWN_FORM = 1.0
    OTHER_PART = 1.6
    OTHER_ATTRIBUTE = 2.2
    PRESENTATION = 4.0
    IN_MAIN_HEADING = -0.8
    IN_LINK = 0.2
    IN_HEADING = -0.4
    OUTSIDE_MAIN_CONTENT = 1.2
    WRAPPER_OF_LINK = 1.3
    WRAPPER = 0.1
    FIRST_TEXT_OF_HEADING = 0.6
    FIRST_TEXT = 1.4
    WITHOUT_CENTS = 3.0
    STANDING_PRICE = 0.05
    PER_RANK = 0.2
    SAME_ON_EVERY_PAGE = 2.0
    CHEAPEST_PATH = 0.3


class JsonCost:
    """A way to a value in a script's JSON."""

    SCRIPT_DATA = 2.4
    JSON_LD = -0.1
    PART = 1.1
    NOT_THE_SUBJECT = 1.3
    BREADCRUMBS = 1.3
    SKIPPING_MALFORMED = 0.2
    PER_KEY = 0.05
    AS_LIST = 0.1
    OBJECT_AS_LIST_BONUS = 0.15
    LATER_ITEM = 0.6
    INDEX = 1.5
    OTHER_NAME = 0.3
    NAMED_PAIR = -0.1
    SPECIFIC_BELOW = 1.5


class NameCost:
    """How far a class or an id can be relied on."""

    MEANINGFUL = 1.5
    LAYOUT = 3.0
    GENERATED = 7.0
    NUMBERED = 0.8
    WITH_STYLE_WORD = 0.3
    VAGUE = 0.6
    NAMES_FIELD_BONUS = 0.7
    HOLDS_EXAMPLE_WORD = 1.5


class SelectorCost:
    """One element, described by its tag, its position or an attribute; the last adds to the name's cost."""

    BY_TAG = MappingProxyType(
        {"h1": 1.3, "title": 2.5, "time": 2.2, "address": 2.2, "main": 2.0, "article": 2.0, "h2": 2.8}
    )
    OTHER_HEADING = 3.2
    OTHER_TAG = 4.0
    LATER_POSITION = 1.6
    PER_POSITION = 0.1
    FIRST_POSITION = 0.7
    ID_BONUS = 0.5
    SPECIFIC_BELOW = 1.5
    ID_ENDING_BONUS = 0.3
    ID_START = 0.9
    CLASS_STEM = 0.3
    CLASS_WITH_TAG = 0.1
    TWO_CLASSES = 0.2
    EXACT_CLASS = 0.8
    SELECTED = 1.5
    PROPERTY_BONUS = 0.9
    WEAK_PROPERTY = 0.7
    STYLE = 3.8
    LINK_PART = 1.2


class StructureCost:
    """A path by the elements around the value."""

    CHILD_STEPS = 1.2
    PER_CHILD_STEP = 0.35
    PER_LEVEL = 0.1
    THROUGH_POSITION = 1.0
    THROUGH_NAME = 0.2
    NAME_SHARE = 0.4
    HEADING = 0.4
    TELLING_TAG = 1.0
    OTHER_TAG = 1.4
    BY_POSITION = 1.6
    RECORD_ITSELF = 1.0
    BARE_HEADING = 1.5
    BARE_TAG = 2.4
    STRUCK_PRICE = 0.8
    BY_ICON = 2.45
    ICON_SHARE = 0.1
    WITHOUT_CLASS = 2.8
    BEFORE_ITS_LIKE = 0.8
    COLUMN_SHARE = 1.5
    COLUMN_BONUS = 1.4
    CHEAPEST_ANCHOR = 0.9
    SPECIFIC_DESCENT_BELOW = 1.3
    POSITION_IN_RECORD = 1.4
    POSITION_IN_PAGE = 3.0
    PER_LEVEL_OUTSIDE = 0.5
    ANYWHERE_IN_PAGE = 1.5
    EARLIER_SIBLING = 3.0
    LATER_SIBLING = 1.0
    PER_SIBLING = 0.3
    NAME_AMONG_SIBLINGS_BONUS = 0.3


class LabelCost:
    """A path by the words beside the value."""

    UNMARKED_ABOVE = 2.0
    SCOPE = 0.4
    SCOPE_SHARE = 0.3
    SPECIFIC_DESCENT_BELOW = 1.0
    WORDS_BEFORE = 0.8
    OPENING_WORDS = 0.2
    FAR_FROM_OPENING = 1.5
    MAY_BE_TITLE = 1.2
    MAY_BE_TITLE_UNCHECKED = 2.5
    SPECIFIC_OPENING_BELOW = 1.5
    ANYWHERE_IN_TEXT = 0.6
    ANY_TEXT_INSIDE = 0.9
    ONLY_LINKS = -0.05
    DESCENT = 0.1
    NOT_ADJACENT = 1.0
    PER_TEXT_BETWEEN = 0.6
    SPECIFIC_BELOW = 1.7
    AFTER_VALUE = 1.6
    ELEMENT_FOR_LABEL = 1.5
    TEXT_NODE = 0.1
    EMPHASIS_BONUS = 0.7
    CHEAPEST = 0.3
    INNER_ELEMENT = 1.0
    NAMED_ELEMENT = 0.5
    MARKED_FIELD_NAME = 0.4
    FIELD_NAME = 0.9
    MARKED = 0.9
    UNMARKED = 2.3
    UNMARKED_UNCHECKED = 3.6
    LIKE_VALUE_UNCHECKED = 6.0
    COLUMN_HEADER = 0.6
    ODD_SPACES = 0.4
    START_ONLY = 0.3
    STEM_ONLY = 0.9
    LAST_WORD_ONLY = 1.3


class SiblingCost:
    """A step from a label to a later sibling."""

    PER_ELEMENT_BETWEEN = 0.2
    BY_TAG = 0.9
    PER_LIKE_BETWEEN = 0.2
    ROW_OF_LINKS = -0.05
    NEXT_WITH_TEXT = 0.8
    ALL_OF_TAG = 0.7
    ALL_UP_TO_NEXT_LABEL = 0.6
    COUNTED_WITH_TEXT = 0.3
    COUNTED_TEXT = 0.9


class RegexCost:
    """A regular expression that takes the value out of a longer text."""

    UP_TO_SEPARATOR = -0.05
    IGNORES_LABEL = 1.0
    NOTHING_BEFORE = 0.4
    BY_FORM = 0.3
    FORM_WITHOUT_LEFT = 0.5
    FORM_AT_END = 0.3
    NUMBER_FORM = 0.4
    WITH_LETTERS = 0.4
    NO_SPACES = 1.0
    ONE_WORD = 1.1
    NOT_A_LABEL = 0.5
    PART_OF_LABEL = 0.05
    NUMBER_IN_LABEL = 0.6
    ONLY_MARK = 0.3
    COUNTED_MARK = 0.9
    LAST_MARK = 0.7
    COUNTED_WORDS = 1.2
    OPTIONAL_START = 0.8
    END_OF_TEXT = 0.1
    SPACED_MARK = 0.15
    UNSPACED_MARK = 0.4
    MARK_OR_END = 0.2
    NEXT_WORD = 0.3
    NOT_WHOLE = 0.01
    COUNTED_NOUN = 0.5
    NEXT_WORD_OR_END = 0.6
    IGNORES_REST = 2.0


class RuleCost:
    """A whole chain: how it picks among matches, and what it gives on the samples."""

    AMBIGUOUS_FORM = 1.0
    FALLBACK_MARGIN = 2.2  # Rules this much dearer than the best are still tried, as its fallbacks.
    PER_ALTERNATIVE = 3.0
    DEAREST_ALTERNATIVE = 9.0
    FRAIL_ABOVE = 4.0
    RIVAL_MARGIN = 4.5  # Paths this much dearer than the best are still compared with it.
    SPECIFIC_PICK_UP_TO = 0.5
    SELECTING_PATTERN = 0.2
    LABEL_OF_ONE_PAGE = 1.5
    PLACEHOLDER = 2.0
    EQUAL_MATCHES = 0.3
    FIRST_FILLED = 0.5
    LAST_MATCH = 1.0
    NTH_MATCH = 1.3
    PER_INDEX = 0.3
    BY_FORM = 0.6
    FORM_SHARE = 0.4
    FIXED_WORDS = 0.7
    SEVERAL_TEXTS = 0.3
    PER_DOUBLING_OF_TEXTS = 0.2
    GROUP_OF_VALUES = 0.5
    SEVERAL_MATCHES = 1.0
    PER_DOUBLING = 0.4
    LIST_OF_ONE = 1.5
    LIST_WITHOUT_EMPTY = 0.8
    LIST_WITHOUT_REPEATS = 0.9
    LIST_WITHOUT_AN_END = 1.5
    LIST_WITHOUT_ENDS = 2.0
    SPLIT = 0.2
    WORDS_AROUND_LIST = 0.1
    REFUSED_SAMPLE = 8.0
    EMPTY_SAMPLE = 2.5
    UNLIKE_SAMPLE = 5.0
    OTHER_TAG_IN_SAMPLE = 2.5
    GLUED_VALUES = 1.5
    SAME_ON_EVERY_SAMPLE = 1.0
    FREE_LENGTH_DOUBLINGS = 1.3
    UNLIKE_DIGITS = 1.5
    FREE_DIGIT_SHARE = 0.15
    UNLIKE_MARK = 0.5


class ListingCost:
    """A path for `each`, and the elements that it takes for records."""

    TELLING_ID_BELOW = 2.0
    LOCATION_SHARE = 0.2
    SAME_ANCESTORS_BONUS = 1.5
    OTHER_ANCESTORS = 0.7
    WITH_TAG_BONUS = 0.2
    BARE_ARTICLE = 1.8
    BARE_TAG = 3.0
    HAS_CELL = 0.3
    HAS_ELEMENT = 1.3
    ELEMENT_SHARE = 0.1
    HAS_ENOUGH_CELLS = 0.7
    BELOW_HEADER = 0.2
    ANCHOR_SHARE = 0.6
    PER_LEVEL = 0.1
    ANYWHERE_BELOW = 0.2
    POSITION = 5.0
    POSITION_SHARE = 0.2
    POSITION_WITH_CELLS = 5.3
    MISSES_RECORDS = 8.0
    UNLIKE_WITH_NAME = 1.5
    UNLIKE_WITHOUT_NAME = 4.0
    EXTRA_ELEMENTS = 1.5
    ERROR_SHARE = 4.0
    HOLDS_LESS = 5.0
    PER_DEPTH = 0.02
    STARTS_LATE = 4.0
    HOLDS_A_LIST = 8.0
    SHARE_OF_COMMON_PARTS = 0.6
    USUAL_CLASS_ABOVE = 0.55
    WITHOUT_ADVERTS = 0.3
    TAKES_STRANGERS = 4.0
    MAIN_PART_ABOVE = 0.5
    SAME_TEMPLATE_ABOVE = 0.6
    SHARE_OF_COPIES = 0.3


class ListingScore:
    """How likely a group of like elements is to be a page's main listing. Here the highest wins."""

    ALIKE_ABOVE = 0.55
    SAME_CLASS = 0.3
    OTHER_CLASS = -0.2
    SAME_ABOVE = 1.0
    USUAL_SHARE = 0.75
    LEAST_OF_USUAL = 0.55
    RUN_SHARE = 0.75
    FULL_SIZE = 500
    SHORT_SIZE = 30
    MANY_RECORDS = 25
    DAMPING = 0.7
    BY_FIELDS = (0.25, 0.7, 0.9, 1.0, 1.05)
    WITHOUT_LINK = 0.5
    WITH_HEADING = 0.2
    WITH_HEADER = 1.5
    BESIDE_PAGER = 1.8
    MENU = 0.3
    BY_ASIDES = (0.2, 0.08)
    NAMED_MAIN = 1.5
    WITH_QUERY = 1.0
    PER_LIST_AROUND = 0.4
    WRAPPER = 0.25
    WRAPPER_SHARE = 0.7
    DIRECTORY_SHARE = 0.85
    LEAST = 12
    CONVINCING = 40
    IN_SCRIPT = 0.7
    LISTED_SHARE = 0.05
    SEPARATED = 0.7


class PageScore:
    """The signs that a page is there for its listing, and is not about one thing. They are log odds."""

    ENOUGH = -0.9
    BY_SIGN = MappingProxyType(
        {
            "prose": -1.2,
            "records": 0.8,
            "parts": 2.1,
            "sections": -2.5,
            "prices under the headline": 3.0,
            "own price": -3.0,
            "table": 2.0,
            "results": 1.6,
            "aside": -2.0,
            "comments": -1.0,
            "in an article": -1.5,
            "stated collection": 2.5,
            "stated subject": -1.5,
            "named subject": -1.5,
            "named thing": -2.5,
            "page numbers": 2.5,
            "pages": 1.4,
        }
    )


class DiscoveryCost:
    """A path to records or values that were found without examples."""

    EXTRA_RECORDS = 4.0
    ERROR_SHARE = 20.0
    LABEL_SHARE = 0.5
    FIRST_OF_SEVERAL = 0.8
    WITHOUT_CLASS = 3.5
    LATER_MATCH = 2.5
    FROM_END = 3.0
    UNLABELLED = 0.5
    IN_HEADING = 2.0
    BY_KIND = 2.0
    OTHER_VALUES = 4.0
    MISSES_VALUES = 6.0


class NextScore:
    """The signs that a link leads to the next page. No single one is enough."""

    ENOUGH = 3
    BY_SIGN = MappingProxyType(
        {
            "next address": 1,
            "later address": 1,
            "after the current number": 2.5,
            "likely number": 1,
            "one of many": -2,  # Many addresses that differ only in a number are a menu.
            "rel": 2.5,
            "word": 1.5,
            "arrow": 1,
            "backwards": -2,
            "in a pager": 1,
            "below the listing": 1,
            "right below": 1,
        }
    )


class NextCost:
    """A path to the link to the next page."""

    REL = 0.0
    IN_HEAD = 0.1
    NAMED = 0.3
    NAME_SHARE = 0.1
    SCOPE = 0.3
    WITHOUT_TAG = 0.05
    LATER_TWIN = 0.1
    TEXT = 1.5
    CAPTION = 1.6
    PICTURE = 2.0
    CURRENT_MARK = 2.5
    UNLINKED_NUMBER = 3.0
    OTHER_NAME = 4.0
