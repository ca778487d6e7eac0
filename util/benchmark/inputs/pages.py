"""HTML inputs that are counted in records, in shapes other than the usual listing."""

import zipfile
from pathlib import Path
from random import Random

from util.benchmark.inputs.listing import CARDS_PER_PAGE, card

_START = (
    '<!DOCTYPE html><meta charset="utf-8"><base href="https://shop.example/"><title>Shop</title><h1>All</h1>'
)


def _page(random: Random, serials: range) -> str:
    return _START + "".join(card(random, serial) for serial in serials)


def _pages(random: Random, count: int, per_page: int) -> dict[str, str]:
    return {
        f"{first:07}.html": _page(random, range(first, min(count, first + per_page)))
        for first in range(0, count, per_page)
    }


def linking_to_themselves(folder: Path, random: Random, count: int) -> None:
    _write(
        folder,
        {name: f'{page}<a id="file" href="{name}">' for name, page in _pages(random, count, 1).items()},
    )


def _write(folder: Path, pages: dict[str, str]) -> None:
    for name, page in pages.items():
        (folder / name).write_text(page, encoding="utf-8")


def cards(folder: Path, random: Random, count: int) -> None:
    _write(folder, _pages(random, count, CARDS_PER_PAGE))


def one_page(folder: Path, random: Random, count: int) -> None:
    _write(folder, _pages(random, count, count))


def tiny_pages(folder: Path, random: Random, count: int) -> None:
    _write(folder, _pages(random, count, 1))


def zipped_cards(folder: Path, random: Random, count: int) -> None:
    with zipfile.ZipFile(folder / "pages.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in _pages(random, count, CARDS_PER_PAGE).items():
            archive.writestr(name, page)


def glossary(folder: Path, random: Random, count: int) -> None:
    """Records that have no element of their own, only siblings."""
    terms = "".join(f"<dt>Term {n}</dt><dd>Meaning {random.randrange(10**6)}</dd>\n" for n in range(count))
    _write(folder, {"glossary.html": f"{_START}<dl>{terms}</dl>"})
