"""What a page's address says about its place in a listing."""

import re
from urllib.parse import parse_qsl, unquote

_digits = re.compile(r"\d+")
_parameters_with_digits = re.compile(r"[?&][^&=]*=[^&]*\d[^&]*")
_values = re.compile(r"=[^&]*")
_first_page_number = re.compile(
    r"[?&][^&=]*=[01](?=&|$)|/(?:[^\W\d]+[/_-]?)?1(?:/|\.\w+)?(?=\?|$)|/index\.\w+(?=\?|$)"
)


def origin_of(url: str) -> str:
    """As it is spelt."""
    return "/".join(url.split("/", 3)[:3])


def series_of(url: str) -> str:
    """What the pages of one listing have in common: the address without its numbers and cursors."""
    return _digits.sub("", _parameters_with_digits.sub("", _unescaped(url))).replace("?", "&")


def path_series_of(url: str) -> str:
    return series_of(url.partition("?")[0]).rstrip("/") + "/"


def last_number_in(url: str) -> int | None:
    """After the host, and in any script's digits."""
    numbers = _digits.findall("".join(_unescaped(url).split("/", 3)[3:]))
    return int(numbers[-1][:20]) if numbers else None


def differ_only_in_numbers(url: str, other: str) -> bool:
    return _digits.sub("", url) == _digits.sub("", other)


def differ_only_in_values(url: str, other: str) -> bool:
    """Of their queries, as two cursors do."""
    return _values.sub("", url) == _values.sub("", other)


def is_one_page_on(url: str, own: str, count: int, is_first: bool) -> bool:
    """Whether it differs from the address of a page with `count` records as the next page's would."""
    url, own = _unescaped(url), _unescaped(own)
    for number in _digits.finditer(url, len(origin_of(url))):
        before, value, after = url[: number.start()], int(number[0][:20]), url[number.end() :]
        old = own[len(before) : len(own) - len(after)]
        if old.isdecimal() and own == before + old + after:
            # A first page with a higher number is more likely a year's or a category's.
            return value - int(old[:20]) in (1, count) and not (is_first and int(old[:20]) > 1)
        if is_first and value > 1 and value in (2, count, count + 1):
            as_first = (f"{before}1{after}", before.rstrip("/-_") + after)
            if without_page_one(own) in map(without_page_one, as_first):
                return True
    return False


def changed_parameters(url: str, before: str) -> dict[str, str]:
    """Those of its query that the other address lacks or has another value for; "" for one that it drops."""
    own, other = (dict(parse_qsl(address.partition("?")[2])) for address in (url, before))
    return {name: own.get(name, "") for name in own | other if own.get(name) != other.get(name)}


def without_page_one(url: str) -> str:
    """Equal for the usual names of a first page: `/a/`, `/a?page=1`, `/a/page/1`, `/a/index.html`."""
    path, *query = re.split("[?&]", _first_page_number.sub("", url))
    return "&".join([path.rstrip("/"), *query])


def _unescaped(url: str) -> str:
    """The digits in an escape such as %20 are no number."""
    return unquote(url) if "%" in url else url
