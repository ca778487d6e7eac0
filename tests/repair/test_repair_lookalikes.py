"""Values that look like a field's and are not, and values that are a field's and look otherwise."""

import pytest

HOMES = [
    {"name": name, "area": area, "agent": agent, "town": town, "listed": f"2026-03-{day}"}
    for name, area, agent, town, day in [
        ("Bright loft by the canal", 236, "Hart & Sons", "Leeds", 14),
        ("Cottage with a long garden", 51, "Moss Estates", "York", 27),
        ("Flat above the old bakery", 113, "Hart & Sons", "Bath", 19),
        ("Town house near the park", 171, "Key Lettings", "Leeds", 22),
        ("Barn at the end of the lane", 79, "Moss Estates", "York", 15),
        ("Studio in the former mill", 141, "Key Lettings", "Bath", 25),
    ]
]
LATER = [home | {"name": f"New {home['name'].split()[0].lower()} on Station Road"} for home in HOMES]
IMPORTS = {
    "name": ["css:h2", "first"],
    "area": ["css:.area", "first", "int"],
    "agent": ["p[1]", "first"],
    "town": ["p[2]", "first"],
    "listed": ["css:time", "first", {"date": "%d/%m/%Y"}],
}
PARTS = {
    "name": "<h2>{name}</h2>",
    "agent": "<p>{agent}</p>",
    "town": "<p>{town}</p>",
    "area": "<b class=area>{area}</b>",
    "listed": "<time>{day}/03/2026</time>",
}


def repaired(shell, homes, each="div", imports=IMPORTS, earlier=HOMES, **parts):
    """The outcome, and the records of the new config."""
    form = f"<{each} class=home>{' '.join((PARTS | parts).values())}</{each}>"
    cards = (
        form.format(**home, day=home["listed"][-2:], plot=home["area"] + 40, other=(90 + 67 * n) % 200, n=n)
        for n, home in enumerate(homes)
    )
    page = shell.write("new.html", f"<meta charset=utf-8><main>{''.join(cards)}</main>")
    config = shell.write("homes.json", {"each": "css:div.home", "imports": imports})
    done = shell.command("repair", config, page, "--from", shell.write("old.json", earlier), "--write")
    return done, shell.command(config, page).data if done.status == 0 else None


@pytest.mark.parametrize(
    ("field", "part"),
    [
        ("area", "<dl><dt>Plot</dt><dd>{plot}</dd></dl>"),
        ("area", "<b class=views>{other}</b>"),
        ("listed", "<dl><dt>Viewing</dt><dd><time>1{n}/05/2026</time></dd></dl>"),
    ],
    ids=["under another label", "in another order", "by the old path"],
)
def test_the_same_records_rule_out_a_lookalike(shell, field, part):
    done, _ = repaired(shell, HOMES, each="section", **{field: part})
    assert (done.status, done.err.count("can't repair"), f'repair "{field}"' in done.err) == (3, 1, True), (
        done.err
    )


def test_a_field_whose_values_have_all_changed_keeps_its_named_place(shell):
    done, found = repaired(shell, HOMES, each="section", area="<b class=area>{other}</b>")
    assert [home["area"] for home in found] == [90, 157, 24, 91, 158, 25], done.err


@pytest.mark.parametrize(
    "parts",
    [
        {"agent": "<p>{town}</p>", "town": "<p>{agent}</p>"},
        {"agent": "<p>Freehold no. {n}</p><p>{agent}</p>"},
        {"name": "<h2>{name} <span class=badge>New</span></h2>"},
        {"listed": "<time>03/{day}/2026</time>"},
    ],
    ids=["two have changed places", "all have moved on", "a badge", "the month comes first"],
)
def test_new_records_in_paths_that_still_match(shell, parts):
    done, found = repaired(shell, LATER, **parts)
    assert found == LATER, done.err


@pytest.mark.parametrize(("form", "scale"), [("£{area}k", 1000), ("£{area}<sup>00</sup>", 1)])
def test_a_price_is_spelt_in_another_way(shell, form, scale):
    def priced(homes):
        return [{"name": home["name"], "price": home["area"] * scale} for home in homes]

    imports = {"name": IMPORTS["name"], "price": ["css:.price", "first", {"decimal": "."}]}
    part = f"<b class=price>{form}</b>"
    done, found = repaired(shell, LATER, imports=imports, earlier=priced(HOMES), area=part)
    assert found == priced(LATER), done.err


def test_a_teaser_with_a_short_title_is_not_the_page(shell):
    config = {"imports": {"name": ["css:h1", "first"], "area": ["css:.size", "first", "int"]}}
    teasers = "".join(
        f"<div class=mini><a href=/h>{name}</a><span class=area>{{{n}}}</span></div>"
        for n, name in enumerate(["Old forge house", "Ty Gwyn", "Mill cottage"])
    )
    pages = [
        shell.write(
            f"{n}.html", f"<h1>{home['name']}</h1><section>{teasers.format(60 + n, 90 + 30 * n, 200 - n)}"
        )
        for n, home in enumerate(LATER)
    ]
    earlier = shell.write("old.json", [{"name": home["name"], "area": home["area"]} for home in HOMES])
    done = shell.command("repair", shell.write("homes.json", config), *pages, "--from", earlier)
    assert (done.status, done.data) == (3, config)


def test_either_of_two_labelled_dates_would_do(shell):
    part = "<small>Frist: 2026-11-{day}</small> <small>Online seit: 2026-08-{day}</small>"
    done, _ = repaired(shell, LATER, listed=part)
    assert (done.status, "could be either" in done.err) == (3, True), done.err


def test_an_item_is_inserted_before_two_small_numbers(shell):
    def with_rooms(homes):
        return [{"name": home["name"], "beds": 2 + n % 4, "baths": 1 + n % 2} for n, home in enumerate(homes)]

    imports = {
        "name": IMPORTS["name"],
        "beds": ["ul/li[1]", "first", "int"],
        "baths": ["ul/li[2]", "first", "int"],
    }
    homes = [home | rooms for home, rooms in zip(LATER, with_rooms(LATER), strict=True)]
    part = "<ul><li>{area} m²<li>{beds} beds<li>{baths} baths</ul>"
    done, found = repaired(shell, homes, imports=imports, earlier=with_rooms(HOMES), area=part)
    assert found == with_rooms(LATER), done.err


def test_no_path_rests_on_the_value_of_another_field(shell):
    config = {"imports": {"name": ["css:h2", "first"], "price": ["css:.price", "first", "decimal"]}}
    page = "<meta charset=utf-8><h2>{}</h2><div class=b><b>£{}</b></div><p>Seller: <b>Tom</b>".format
    earlier = shell.write("old.json", [{"name": "Oak desk", "price": 236.5}])
    first, second = (
        shell.write("a.html", page("Oak desk", "236.50")),
        shell.write("b.html", page("Rug", "51.50")),
    )
    done = shell.command("repair", shell.write("c.json", config), first, "--from", earlier)
    assert shell.run(done.data, second, "-o", "-").data == [{"name": "Rug", "price": 51.5}]
