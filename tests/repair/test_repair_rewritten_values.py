"""Redesigns that also change how a value is written, or put a look-alike beside it."""

import pytest

WOODS = ("Oak", "Pine", "Ash", "Elm", "Teak", "Birch")
ITEMS = [
    {
        "name": f"{wood} {thing}",
        "maker": ("Ann Leeson", "Bob Marsh", "Cy Turner", "Di Walker")[(n + m) % 4],
        "town": ("Leeds", "Bath", "York")[(n * 2 + m) % 3],
        "price": f"{120 + 37 * n + 11 * m}.95",
        "day": 1 + 4 * n + m,
    }
    for m, thing in enumerate(("writing desk", "book shelf", "garden stool", "coat stand"))
    for n, wood in enumerate(WOODS)
]
OLD = (
    "<h3>{name}</h3><p class=maker>{maker}<p class=town>{town}<p class=price>£{price}"
    "<p class=date>{day:02}/03/2026"
)
FIELDS = {
    "name": ["css:h3", "one"],
    "maker": ["css:.maker", "one"],
    "town": ["css:.town", "one"],
    "price": ["css:.price", "one", "decimal"],
    "posted": ["css:.date", "one", {"date": "%d/%m/%Y"}],
}
EARLIER, LATER = ITEMS[:12], ITEMS[12:]


def listing(items, form, tag="li class=item"):
    cards = (form(item) if callable(form) else form.format(**item) for item in items)
    return "<meta charset=utf-8><main>" + "".join(f"<{tag}>{own}</{tag.split()[0]}>" for own in cards)


def repaired(shell, items, form, names, old=OLD, fields=FIELDS):
    """The outcome, the records that are wanted of these items, and those that the config then gives."""
    config = {"each": "css:.item", "imports": {name: fields[name] for name in names}}
    wanted = shell.run(config, shell.write("same.html", listing(items, old))).data
    assert shell.run(config, shell.write("old.html", listing(EARLIER, old)), "-o", "old.jsonl").status == 0
    shell.write("new.html", listing(items, form, "article"))
    done = shell.command("repair", "config.json", "new.html", "--from", "old.jsonl", "--write")
    run = shell.command("config.json", "new.html")
    return done, wanted, run.data if run.status == 0 else None


@pytest.mark.parametrize(
    ("form", "names"),
    [
        ("<p>{maker} · {town}</p>", ("maker", "town")),
        ("<p>Von {maker}</p><b>£{price}</b>", ("maker", "price")),
        ("<x-price value={price}></x-price><p>{town}</p>", ("price", "town")),
        ("<p>{town}</p><time datetime=2026-03-{day:02}>this spring</time>", ("town", "posted")),
        (
            "<p>{town}</p><p><span>Closes {day} April 2026</span> <span>Posted {day} March 2026</span>",
            ("town", "posted"),
        ),
    ],
    ids=["joined", "with a word before it", "in an attribute", "for machines", "in words"],
)
def test_new_records_with_values_in_another_form(shell, form, names):
    done, wanted, found = repaired(shell, LATER, "<h2><a href=/p>{name}</a></h2>" + form, ("name", *names))
    assert (done.status, found) == (0, wanted), done.err


@pytest.mark.parametrize("items", [EARLIER, LATER], ids=["same", "new"])
def test_a_former_price_is_taken_out(shell, items):
    def card(item):
        former = f"<del>£{900 + item['day']}.00</del> " * (item["town"] == "Bath")
        return f"<h2>{item['name']}</h2><p>{item['maker']}</p><p class=price>{former}£{item['price']}</p>"

    done, wanted, found = repaired(shell, items, card, ("name", "maker", "price"))
    assert (done.status, found) == (0, wanted), done.err


@pytest.mark.parametrize("items", [EARLIER, LATER], ids=["same", "new"])
def test_a_price_does_not_lose_its_raised_cents(shell, items):
    def card(item):
        return f"<h2>{item['name']}</h2><p>{item['maker']}</p><p>£<b>{item['price'][:-3]}</b><sup>95</sup>"

    done, wanted, found = repaired(shell, items, card, ("name", "maker", "price"))
    assert (done.status, found) in ((0, wanted), (3, None)), done.err


@pytest.mark.parametrize("items", [EARLIER, LATER], ids=["same", "new"])
def test_a_position_that_an_optional_part_shifts_gives_no_wrong_value(shell, items):
    def card(item):
        offer = f"<i>{item['day']} left</i>" * (item["day"] % 3 > 0)
        return "<h2>{name}</h2><b>£{price}</b><p>{offer}<i>{maker}</i><i>{town}</i>".format(
            offer=offer, **item
        )

    done, wanted, found = repaired(shell, items, card, ("name", "price", "maker", "town"))
    assert (done.status, found) in ((0, wanted), (3, None)), done.err


@pytest.mark.parametrize("items", [EARLIER, LATER], ids=["same", "new"])
def test_a_price_and_a_former_one_do_not_change_places(shell, items):
    def card(price, former):
        def markup(item):
            on_sale = f"<p class={price}>£{item['price']}<p class={former}>£{float(item['price']) + 30:.2f}"
            return f"<h3>{item['name']}</h3>" + (
                on_sale if item["day"] % 3 else f"<p class=price>£{item['price']}"
            )

        return markup

    fields = FIELDS | {"was": ["css:.was", "max_one", "decimal"]}
    names = ("name", "price", "was")
    done, wanted, found = repaired(shell, items, card("now", "price"), names, card("price", "was"), fields)
    assert done.status == 3 or found == wanted, done.err


def test_a_detail_page_takes_nothing_from_its_teasers(shell):
    config = {"imports": {name: FIELDS[name] for name in ("name", "price")}}
    old = [
        shell.write(f"old/{n}.html", "<meta charset=utf-8>" + OLD.format(**own))
        for n, own in enumerate(EARLIER)
    ]
    assert shell.run(config, *old, "-o", "old.jsonl").status == 0
    new = []
    for n, item in enumerate(LATER[:4]):
        teasers = (f"<li><a href=/p>{own['name']}</a><span>£{own['price']}</span>" for own in EARLIER[n::4])
        page = (
            f"<meta charset=utf-8><h1>{item['name']}</h1><b>£{item['price']}</b><ul>{''.join(teasers)}</ul>"
        )
        new.append(shell.write(f"new/{n}.html", page))
    done = shell.command("repair", "config.json", *new, "--from", "old.jsonl", "--write")
    found = [(own["name"], str(own["price"])) for own in shell.command("config.json", *new).data]
    assert found == [(own["name"], own["price"]) for own in LATER[:4]], done.err


def test_titles_that_begin_alike_stay_whole(shell):
    items = [item | {"name": f"Nordwerk {item['name']}"} for item in LATER]
    done, wanted, found = repaired(
        shell, items, "<h2>{name}</h2><i>{town}</i><b>£{price}</b>", ("name", "town", "price")
    )
    assert (done.status, found) == (0, wanted), done.err
    assert '["css:b", "one", "decimal"]' in done.err


@pytest.mark.parametrize("items", [EARLIER, LATER], ids=["same", "new"])
def test_a_path_that_gives_all_records_one_value_is_dead(shell, items):
    old, new = (
        f"<h3>{{name}}</h3><p class=town>{{town}}</p><img {own}=/{{day}}.jpg>" for own in ("src", "data-src")
    )
    fields = FIELDS | {"image": ["css:img", "one", {"attr": "src"}]}
    new = new.replace("<img", "<img src=/blank.gif")
    done, wanted, found = repaired(shell, items, new, ("name", "town", "image"), old, fields)
    assert (done.status, found) == (0, wanted), done.err


def test_a_text_after_its_label_has_no_space_before_it(shell):
    form = "<h2>{name}</h2><p><b>Maker:</b> {maker}<br><b>Town:</b> {town}</p>"
    done, wanted, found = repaired(shell, EARLIER, form, ("name", "maker", "town"))
    assert (done.status, found) == (0, wanted), done.err


def test_the_cells_of_a_table_are_found_again_by_their_headers(shell):
    def table(items, names):
        items = [
            item | {"seller": f"{item['name'].split()[0]} {'Hallo'[item['day'] % 5]}ames"} for item in items
        ]
        items = [
            item | {"buyer": f"{WOODS[item['day'] % 6]} {'Brunt'[item['day'] % 5]}ones"} for item in items
        ]
        rows = ("<tr class=row>" + "".join(f"<td>{item[name]}" for name in names) for item in items)
        return "<table><tr>" + "".join(f"<th>{name.title()}" for name in names) + "".join(rows) + "</table>"

    imports = {"price": ["td[1]", "one", "decimal"], "seller": ["td[2]", "one"], "buyer": ["td[3]", "one"]}
    config = {"each": "css:.row", "imports": imports}
    later = [item | {"name": f"{name}wood desk"} for item, name in zip(LATER, "ABCDEFGHIJKL", strict=True)]
    wanted = shell.run(config, shell.write("same.html", table(later, imports))).data
    shell.run(config, shell.write("old.html", table(EARLIER, imports)), "-o", "old.jsonl")
    shell.write("new.html", table(later, ("name", "buyer", "seller", "price")))
    done = shell.command("repair", "config.json", "new.html", "--from", "old.jsonl", "--write")
    assert done.status == 3 or shell.command("config.json", "new.html").data == wanted, done.err
    assert "buyer" in done.err
