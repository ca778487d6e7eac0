"""Cases for util/score_repair.py in which a site changes its theme, or the program that makes it.

An input has a folder for each theme, which shows the same content. In it, `before` and `later` have two sets
of records: pages list*.html and detail*.html, and a truth.json of {PAGE: {"url": URL, "next": URL,
"records": [RECORD], "unscored": [FIELD]}}. The records lack the fields that the theme does not show. One
that it shows only in another form, such as cut short, is unscored. Dates are days, and prices as "12.50".
"""

import json
import re
from functools import partial

from repair_cases import Case, as_text, column, command

_EXAMPLES = 2


def pages_of(folder, kind):
    """Each page with its truth. A saved page needs a <base> to say where its links lead."""
    for name, truth in sorted(json.loads((folder / "truth.json").read_text()).items()):
        if name.startswith(kind):
            base = f'<base href="{truth["url"]}">'.encode()
            yield (
                re.sub(rb"(?i)(<head\b[^>]*>)|$", rb"\1" + base, (folder / name).read_bytes(), count=1),
                truth,
            )


def _unscored(pages):
    return {field for _, truth in pages for field in truth["unscored"]}


def _records(truth, unscored):
    return [
        {
            field: float(value) if re.fullmatch(r"\d+\.\d\d", str(value)) else value
            for field, value in record.items()
            if field not in unscored
        }
        for record in truth["records"]
    ]


def columns_of(pages):
    records = [record for _, truth in pages for record in _records(truth, _unscored(pages))]
    return {field: [as_text(record.get(field)) for record in records] for field in next(iter(records), ())}


def learnt(pages, scratch, *, drafted):
    """The config, the truth's name for each field that it gets right, and the files of the pages."""
    files = [scratch / f"{number}.html" for number in range(len(pages))]
    for file, (content, _) in zip(files, pages, strict=True):
        file.write_bytes(content)
    examples = [
        {"file": str(file.resolve()), "records": _records(truth, _unscored(pages))[:_EXAMPLES]}
        for file, (_, truth) in zip(files[:_EXAMPLES], pages, strict=False)
    ]
    (scratch / "examples.json").write_text(json.dumps(examples))
    config = json.loads(command("learn", files[0] if drafted else scratch / "examples.json")[0] or "{}")
    for chain in config.get("imports", {}).values():
        if chain[-1:] == ["datetime"]:
            chain[-1] = "date"
    right = {tuple(values): field for field, values in columns_of(pages).items() if any(values)}
    names = {name: right.get(tuple(column(config, name, files))) for name in config.get("imports", {})}
    return config, {name: field for name, field in names.items() if field}, files


def new_theme(site, scratch, *, kind, records="before", drafted=False, healthy=False):
    """A config is learnt in each theme, and repaired for each other. With `drafted` it has no examples.

    With `healthy` it meets its own theme again, where a repair can only do harm.
    """
    themes = sorted(path.parent.parent for path in site.glob("*/before/truth.json"))
    for old in themes:
        config, names, files = learnt(list(pages_of(old / "before", kind)), scratch, drafted=drafted)
        config = {key: config[key] for key in ("reader", "each", "locale", "imports") if key in config}
        if not drafted:
            config["imports"] = {name: config["imports"][name] for name in names}
        earlier = json.loads(command(json.dumps(config), *files)[0] or "[]") if names else []
        for new in themes if earlier else ():
            if (new == old) == healthy and (pages := list(pages_of(new / records, kind))):
                shown, unscored = columns_of(pages), _unscored(pages)
                wanted = {
                    name: shown.get(field, []) for name, field in names.items() if field not in unscored
                }
                yield Case(config, earlier, [content for content, _ in pages], wanted, only_broken=False)


KINDS = {
    "themes-listings": partial(new_theme, kind="list"),
    "themes-drafts": partial(new_theme, kind="list", drafted=True),
    "themes-details": partial(new_theme, kind="detail"),
}
KINDS |= {
    f"{name}-{suffix}": partial(kind, records="later", healthy=suffix == "healthy")
    for name, kind in KINDS.items()
    for suffix in ("new-records", "healthy")
}
