"""Which URLs a crawl of a whole site takes, and how it spells them."""

import re
from fnmatch import translate
from urllib.parse import unquote, unquote_plus

from scrapeflow.config.crawl import SiteRules

# Not .js, .py or .txt, with which the names of pages end too, as in /wiki/Node.js.
_FILE_SUFFIXES = frozenset(
    ".png .jpg .jpeg .gif .webp .avif .svg .ico .bmp .tif .tiff .mp3 .wav .ogg .flac .m4a .mp4 .webm .mov "
    ".avi .mkv .woff .woff2 .ttf .otf .pdf .epub .doc .docx .xls .xlsx .ppt .pptx .odt .ods .zip .gz .tgz "
    ".bz2 .xz .7z .rar .tar .exe .msi .dmg .deb .rpm .apk .iso".split()
)
_path_parameter = re.compile(r";([^;/=]+)=[^;/]*")


class UrlRules:
    def __init__(self, rules: SiteRules) -> None:
        self._allow, self._deny = (list(map(re.compile, patterns)) for patterns in (rules.allow, rules.deny))
        names = "|".join(map(translate, rules.drop_params))
        self._is_dropped = re.compile(names, re.IGNORECASE).match if names else None

    def without_dropped(self, url: str) -> str:
        """The other parameters keep their order and their spelling."""
        if (is_dropped := self._is_dropped) is None:
            return url
        url, mark, route = url.partition("#")
        address, _, query = url.partition("?")
        address = _path_parameter.sub(lambda found: "" if is_dropped(found[1]) else found[0], address)
        kept = [
            pair for pair in query.split("&") if pair and not is_dropped(unquote_plus(pair.split("=")[0]))
        ]
        return address + "?" * bool(kept) + "&".join(kept) + mark + route

    def denies(self, url: str) -> bool:
        return _holds_any(url, self._deny)

    def allows(self, url: str) -> bool:
        return (not self._allow or _holds_any(url, self._allow)) and not self.denies(url)


def _holds_any(url: str, patterns: list[re.Pattern[str]]) -> bool:
    """A pattern may spell a letter as it is or as its escape."""
    spellings = (url, unquote(url)) if "%" in url else (url,)
    return any(pattern.search(spelling) for pattern in patterns for spelling in spellings)


def file_suffix_in(url: str) -> str | None:
    """The suffix, if it says that the URL is that of a picture or a download."""
    # A query may well choose a page, as in /view.pdf?page=2, or end with a file's name.
    suffix = url[url.rfind(".") :].lower()
    return suffix if suffix in _FILE_SUFFIXES and "?" not in url and url.count("/") > 2 else None
