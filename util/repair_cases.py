"""The cases that util/score_repair.py scores. Each function in KINDS makes them from one input.

A real redesign is a folder with old.html, new.html and a values.json of {"old": {FIELD: VALUE},
"new": {FIELD: VALUE}, "markup_changed": [FIELD]}. A site is a folder as util/score_learning.py takes it, and
a listing is any page with one; their redesigns are made up. util/theme_cases.py has the cases in which a site
changes its theme.
"""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from bs4 import BeautifulSoup
from page_changes import add_wrappers, insert_rows, rebuild, rotate_parts, without_values

from scrapeflow import RunError, records
from scrapeflow.cli.main import main as scrapeflow


class Case(NamedTuple):
    config: dict
    earlier: list
    pages: list
    """The new pages, as bytes."""
    wanted: dict
    """The values of each field that is scored; none if it is gone."""
    only_broken: bool = True
    """Leave out the fields for which the old config already does what is wanted, or hides the loss."""

    def save(self, folder):
        folder.mkdir()
        pages = [folder / f"{number}.html" for number in range(len(self.pages))]
        for path, content in zip(pages, self.pages, strict=True):
            path.write_bytes(content)
        values = {field: (column(self.config, field, pages), own) for field, own in self.wanted.items()}
        if self.only_broken:
            values = {
                field: (old, new)
                for field, (old, new) in values.items()
                if (old != new if any(new) else not any(old))
            }
        for name, content in {"config": self.config, "earlier": self.earlier, "values": values}.items():
            if values:
                (folder / f"{name}.json").write_text(json.dumps(content))


def command(*arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        scrapeflow(list(map(str, arguments)))
    return out.getvalue(), err.getvalue()


def column(config, field, pages):
    """A field's values as texts. It runs alone and without `expect`, so that no other failure hides it."""
    if field not in config.get("imports", {}):
        return []
    own = {key: config[key] for key in ("reader", "each", "locale") if key in config}
    try:
        found = list(records({**own, "imports": {"value": config["imports"][field]}}, pages))
    except RunError:
        return []
    return [as_text(record.value) for record in found]


def as_text(value):
    if isinstance(value, float | Decimal):
        return f"{Decimal(str(value)).normalize():f}"
    return "" if value in (None, []) else " ".join(str(value).split())


def _encoded(page):
    return str(page).encode("utf-8-sig")


def redesign(site, scratch, *, old="old", new="new", gone=False):
    """A config is learnt from the old page, and the fields whose markup has changed are scored.

    With `gone` there is a case for each of them, in which its value is taken out of the new page.
    """
    values = json.loads((site / "values.json").read_text())
    examples = [f"--example={name}={value}" for name, value in values[old].items()]
    config = json.loads(command("learn", site / f"{old}.html", *examples)[0] or "{}")
    page = (site / f"{new}.html").read_bytes()
    wanted = {field: [" ".join(values[new][field].split())] for field in values["markup_changed"]}
    if not gone:
        yield Case(config, [values[old]], [page], wanted, only_broken=False)
    for field in wanted if gone else ():
        without = without_values(page, [values[old][field], values[new][field]])
        yield Case(config, [values[old]], [_encoded(without)], {field: []})


def detail_pages(site, scratch, *, moved_on=False):
    """A config is learnt from half of a site's pages, which then get new names, tags, rows and wrappers.

    With `moved_on` the new pages are the other half.
    """
    truth = json.loads((site / "truth.json").read_text())
    fields = dict.fromkeys(field for values in truth.values() for field in values)
    known = {
        site.resolve() / f"{name}.html": {
            field: next(iter(values.get(field) or []), None) for field in fields
        }
        for name, values in sorted(truth.items())
    }
    halves = list(known)[::2], list(known)[1::2]
    for old, others in (halves, halves[::-1]):
        examples = [{"file": str(page), "records": [known[page]]} for page in old]
        (scratch / "examples.json").write_text(json.dumps(examples))
        config = json.loads(command("learn", scratch / "examples.json")[0] or "{}")
        new, pages = others if moved_on else old, []
        for page in new:
            soup = BeautifulSoup(page.read_bytes(), "html5lib")
            for change in (insert_rows, add_wrappers):
                change(soup, set(known[page].values()))
            rebuild(soup)
            pages.append(_encoded(soup))
        wanted = {field: column(config, field, new) for field in config.get("imports", {})}
        yield Case(config, [known[page] for page in old], pages, wanted)


def listing(source, scratch, *, moved_on=False, reordered=False, gone=False):
    """A config is learnt without examples, and the page then gets new names and tags.

    With `moved_on` the earlier records are the listing's first half, and the new page has only the second.
    With `reordered` each record's last part comes first. With `gone` every third field is emptied.
    """
    soup, page = BeautifulSoup(source.read_bytes(), "html5lib"), scratch / "page.html"
    page.write_bytes(_encoded(soup))
    config = json.loads(command("learn", page)[0] or "{}")
    config.pop("next", None)
    if not str(config.get("each")).startswith("css:"):
        return
    earlier = json.loads(command(json.dumps(config), page)[0] or "[]")
    elements = soup.select(config["each"].removeprefix("css:"))
    if moved_on:
        earlier = earlier[: len(earlier) // 2]
        for element in elements[: len(earlier)]:
            element.extract()
        if any(
            len(str(own)) > 40 and str(own) in soup.get_text() for own in next(iter(earlier), {}).values()
        ):
            # The elements were only parts of the records.
            return
    chains = {name: chain for name, chain in config["imports"].items() if any(r[name] for r in earlier)}
    page.write_bytes(_encoded(soup))
    wanted = {name: own for name in chains if any(own := column(config, name, [page]))}
    if gone:
        paths = [own[0] for own in list(chains.values())[2::3] if str(own[0]).startswith("css:")]
        for part in [part for path in paths for e in elements for part in e.select(path[4:])]:
            part.clear()
            part.attrs = {"class": part.get("class", [])}
        page.write_bytes(_encoded(soup))
        wanted = {name: [] for name in wanted if not any(column(config, name, [page]))}
    if reordered:
        rotate_parts(elements)
    rebuild(soup)
    yield Case(config, earlier, [_encoded(soup)], wanted)


KINDS = {
    "redesigns": redesign,
    "backwards": partial(redesign, old="new", new="old"),
    "gone": partial(redesign, gone=True),
    "backwards-gone": partial(redesign, old="new", new="old", gone=True),
    "sites": detail_pages,
    "sites-new-records": partial(detail_pages, moved_on=True),
    "listings": listing,
    "new-records": partial(listing, moved_on=True),
    "new-records-reordered": partial(listing, moved_on=True, reordered=True),
    "new-records-gone": partial(listing, moved_on=True, gone=True),
}
