"""The `image_url` filter."""

import re
from typing import NamedTuple

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Filter
from scrapeflow.core.shape import RawNode
from scrapeflow.markup.dom import Element, is_element
from scrapeflow.values.urls import resolve

# A candidate's address may hold commas, but does not end in one.
_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+(?!\S)|\s*+([^,]*))")
_DESCRIPTOR = re.compile(r"(\d*\.?\d+)([wx])")
_is_lazy_src = re.compile(r"data-(?:(?:lazy-?|original-)?src|lazy|original)").fullmatch
_is_lazy_srcset = re.compile(r"data-(?:lazy-?|original-)?srcset").fullmatch
_is_no_file = re.compile(r"(?i)\s*(?:data:|blob:|about:|javascript:|#|//:0|$)").match
_find_blank = re.compile(r"(?i)\{+ *[a-z_.]+ *\}").search
_LEAST_WINDOW = re.compile(r"(?i)\( *(?:min-width *:|width *>=?) *(\d+)")


class _Candidate(NamedTuple):
    width: float
    """In pixels, or 0 if the page doesn't say."""
    density: float
    """0 if the page gives the file's own width."""
    window: int
    """The least width of window that it is for; -1 if it is for another special case, such as a phone."""
    link: str


class ImageUrl(Filter):
    """The absolute address of the largest picture of an `<img>` or `<picture>`; never a placeholder."""

    needs_page = True

    def apply(self, node: RawNode, page: Page) -> str | None:
        link = largest_picture(node)
        return link and resolve(link, page.base_url, page.query_encoding)


def largest_picture(node: object) -> str | None:
    """Its link, as the page writes it."""
    elements = _sources(node)
    # A script moves the `data-` attributes into `src` and `srcset`, which until then hold a placeholder.
    is_lazy = any(_lazy_links(element) or _lazy_listed(element) for element in elements)
    candidates = [candidate for element in elements for candidate in _candidates(element, is_lazy)]
    if all(candidate.density for candidate in candidates):
        widest = max((candidate.window for candidate in candidates), default=0)
        candidates = [candidate for candidate in candidates if candidate.window == widest]
    # A width can't be compared with the bare density of a picture whose width is unknown.
    largest = max(candidates, key=lambda candidate: (candidate.width, candidate.density), default=None)
    return largest.link if largest else None


def _sources(node: object) -> list[Element]:
    """The <img>, which wins among equals, and then the <source>s of its <picture>."""
    if not is_element(node):
        raise BadValue("image_url takes an <img> or a <picture> of an HTML page", "missing_image")
    if node.tag == "source":
        return [node]
    # A <noscript> has the real picture, for browsers that run no script to load it.
    images = [node] if node.tag == "img" else node.select("noscript img") or node.select("img")
    if len(images) > 1:
        raise BadValue(
            f"this <{node.tag}> has {len(images)} pictures; make the path end at one", "many_matches"
        )
    picture = (images[0] if images else node).closest("picture")
    return [*images, *(picture.select("source") if picture else ())]


def _listed(srcset: str | None) -> list[tuple[str, str]]:
    return [(link, size) for link, size in _CANDIDATE.findall(srcset or "") if not _is_no_file(link)]


def _lazy_listed(element: Element) -> list[tuple[str, str]]:
    return [pair for name in filter(_is_lazy_srcset, element.attrs) for pair in _listed(element.attr(name))]


def _lazy_links(element: Element) -> list[str]:
    links = (element.attr(name) or "" for name in filter(_is_lazy_src, element.attrs))
    return [link for link in links if not _is_no_file(link)]


def _candidates(element: Element, is_lazy: bool) -> list[_Candidate]:
    links, listed = _lazy_links(element), _lazy_listed(element)
    if len(plain := _listed(element.attr("srcset"))) > 1 or not is_lazy:
        listed += plain
    src, stated_width = element.attr("src") or "", element.attr("width") or ""
    is_one_pixel = {stated_width, element.attr("height")} <= {"0", "1"}
    if not (is_lazy or is_one_pixel or _is_no_file(src)):
        links = [src]
    width = int(stated_width) if re.fullmatch(r"[0-9]{1,6}", stated_width) else 0
    window = _least_window(element.attr("media"))
    described = [*listed, *((link, "") for link in links)]
    sizes = [
        (filled, _DESCRIPTOR.match(descriptor))
        for link, descriptor in described
        if (filled := _filled_in(link, element))
    ]
    # Beside widths, `src` is only for browsers that know no `srcset`.
    if widths := [(link, float(size[1])) for link, size in sizes if size and size[2] == "w"]:
        return [_Candidate(own, 0, window, link) for link, own in widths]
    densities = [(link, float(size[1]) if size else 1) for link, size in sizes]
    return [_Candidate(width * density, density, window, link) for link, density in densities]


def _least_window(media: str | None) -> int:
    if least := _LEAST_WINDOW.search(media or ""):
        return int(least[1][:6])
    return -1 if "(" in (media or "") else 0


def _filled_in(link: str, element: Element) -> str | None:
    """A script puts one of `data-widths` in place of "{width}". An address with another blank is no file."""
    if widths := re.findall("[0-9]{1,6}", element.attr("data-widths") or ""):
        link = link.replace("{width}", max(widths, key=int))
    return None if _find_blank(link) else link


FILTERS = {"image_url": ImageUrl}
