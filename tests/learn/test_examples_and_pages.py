"""A listing that is learnt from examples goes on over its pages."""

import pytest

NAMES = ["Oak desk", "Pine shelf", "Steel lamp", "Wool rug"]
CARD = "<li class=card><h3>{name}</h3><p class=price>{price}</p>"
ROW = "<tr><td>{name}<td>{price}"
BUILDS = {"cards": ("<ul>{}</ul>", CARD), "a table": ("<table><tr><th>Name<th>Price{}</table>", ROW)}
EXAMPLE = ("-e", "name=Oak desk 1", "-e", "price:=10.50")


def page(number, link=None, build="cards", price="£{}.50"):
    around, item = BUILDS[build]
    items = (item.format(name=f"{own} {number}", price=price.format(10 + n)) for n, own in enumerate(NAMES))
    pager = f"<div class=pager><a rel=next href='{link}'>Next</a></div>" if link else ""
    return f"<meta charset=utf-8>{around.format(''.join(items))}{pager}"


@pytest.mark.parametrize("build", BUILDS)
def test_an_address_gives_every_page(shell, serve, build):
    site = serve({f"/l/{n}": page(n, n < 3 and f"/l/{n + 1}", build) for n in (1, 2, 3)})
    learnt = shell.command("learn", f"{site.url}/l/1", *EXAMPLE)
    names = [record["name"] for record in shell.run(learnt.data, "-o", "-").data]
    assert names == [f"{name} {n}" for n in (1, 2, 3) for name in NAMES]
    assert not learnt.err


def test_the_second_page_helps_to_choose_paths(shell, serve):
    reduced = page(2, price="£{}.50 <span class=was>£99.00</span>")
    site = serve({"/l/1": page(1, "/l/2"), "/l/2": reduced})
    learnt = shell.command("learn", f"{site.url}/l/1", *EXAMPLE)
    assert [record["price"] for record in shell.run(learnt.data, "-o", "-").data] == [
        10.5,
        11.5,
        12.5,
        13.5,
    ] * 2


@pytest.mark.parametrize(
    ("second", "warning"),
    [
        ({}, "can't be read"),
        ({"/l/2": "<p>Log in"}, "gives no records"),
        ({"/l/2": page(1)}, "the same records"),
    ],
)
def test_a_link_that_leads_to_no_more_records_is_pointed_out(shell, serve, second, warning):
    learnt = shell.command("learn", serve({"/l/1": page(1, "/l/2"), **second}).url + "/l/1", *EXAMPLE)
    assert learnt.status == 0
    assert 'check "next"' in learnt.err
    assert warning in learnt.err


@pytest.mark.parametrize(("link", "has_next"), [("?page=2", True), ("/page/2/", True), ("page2.html", False)])
def test_a_saved_page_still_runs(shell, link, has_next):
    file = shell.write("page1.html", page(1, link))
    learnt = shell.command("learn", file, *EXAMPLE)
    assert ("next" in learnt.data) == has_next
    assert ('add "next"' in learnt.err) != has_next
    done = shell.run(learnt.data, file, "-o", "-")
    assert (done.status, len(done.data)) == (0, 4)


def test_a_page_about_one_thing_has_no_next(shell):
    file = shell.write("a.html", "<h1>Oak desk</h1><a rel=next href='?page=2'>Next</a>")
    assert "next" not in shell.command("learn", file, "-e", "name=Oak desk").data
