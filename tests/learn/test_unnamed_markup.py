"""`learn` with no examples, where classes are generated or missing."""

import re

import pytest

TITLES = [f"{wood} {thing}" for wood in ("Oak", "Pine", "Ash", "Elm") for thing in ("desk", "shelf", "stool")]
TEXTS = [f"Made in workshop {name}, and oiled by hand {n + 2} times" for n, name in enumerate("ABCDEFGHIJKL")]


def columns(shell, card):
    """The values of each field that a draft gives for a listing of `card(number)`."""
    items = "".join(
        f"<li><h3><a href=/p/{n}>{title}</a></h3>{card(n)}</li>" for n, title in enumerate(TITLES)
    )
    page = shell.write("page.html", f"<meta charset=utf-8><main><ul>{items}</ul></main>")
    records = shell.run(shell.command("learn", page).data, page).data
    return {name: [record[name] for record in records] for name in records[0]}


def test_a_few_records_that_look_otherwise_cost_no_column(shell):
    stamps = [f"{n + 1} hours ago" if n < 3 else f"Feb. {n}, 5:42 pm" for n in range(12)]
    assert stamps in columns(shell, lambda n: f"<p>{TEXTS[n]}</p><p>{stamps[n]}</p>").values()


def test_a_class_of_each_records_own_hides_no_listing(shell):
    menu = "".join(f"<li><a href=/c/{name}>{name}</a>" for name in ("Home", "Shop", "About", "Press", "Jobs"))
    cards = "".join(
        f"<li><div class='css-card7k2x css-{'qwrtzpsdfghj'[n]}1x'><h3><a href=/p/{n}>{title}</a></h3>"
        f"<p>{TEXTS[n]}</p></div>"
        for n, title in enumerate(TITLES)
    )
    page = shell.write("page.html", f"<div><ul>{menu}</ul></div><ol>{cards}</ol>")
    assert [record["title"] for record in shell.run(shell.command("learn", page).data, page).data] == TITLES


def test_marked_words_neither_label_nor_reorder_bare_paragraphs(shell):
    places = [f"shop.example/{title.replace(' ', '/')}" for title in TITLES]

    def card(n):
        text = TEXTS[n].replace("oiled", "<b>oiled</b>") if n % 2 else TEXTS[n]
        place = places[n] if n % 2 else places[n].replace("example", "<b>example</b>")
        return f"<p>{place}</p><p>{text}</p>"

    found = columns(shell, card).values()
    assert TEXTS in found
    assert places in found


def test_a_removed_child_takes_no_marked_words_with_it(shell):
    def card(n):
        text = TEXTS[n].replace("oiled", "<span class=css-m4rk3d>oiled</span>")
        return f"<div>{text} <span class=css-d4t3xx>Lot {TITLES[n]}</span></div>"

    assert TEXTS in columns(shell, card).values()


@pytest.mark.parametrize(
    "ages",
    [
        ("1 year ago", "3 days ago", "2 years ago", "5 months ago"),
        ("vor 1 Jahr", "vor 3 Tagen", "vor 2 Wochen"),
    ],
)
def test_an_age_is_one_column_in_any_unit(shell, ages):
    ages = [ages[n % len(ages)] for n in range(12)]
    found = columns(shell, lambda n: f"<ul><li>{ages[n]}</li><li>{n + 20} views</li></ul>")
    assert ages in found.values()
    assert found["views"] == list(range(20, 32))


@pytest.mark.parametrize("form", ["{} {}", "<span>{}</span><span>&nbsp;{}</span>"])
def test_a_unit_in_the_singular_and_the_plural_is_one_column(shell, form):
    def card(n):
        replies = f"<li>{form.format(n % 3, 'Reply' if n % 3 == 1 else 'Replies')}</li>" * bool(n % 3)
        return f"<ul>{replies}<li>{form.format(n + 20, 'Views')}</li></ul>"

    found = columns(shell, card)
    assert (found["replies"], set(found)) == ([None, 1, 2] * 4, {"title", "url", "replies", "views"})


def test_a_label_is_not_the_start_of_a_longer_one(shell):
    def card(n):
        facts = [
            f"Colour temperature: {2700 + n} K",
            f"Colour: Shade {'ABCDEFGHIJKL'[n]}",
            f"Maker: Works {n}",
        ]
        return "".join(f"<div class=kv title='{fact}'>{fact}</div>" for fact in facts[n % 3 :])

    assert columns(shell, card)["colour"][:3] == ["Shade A", "Shade B", None]


def test_a_marked_word_at_the_edge_of_a_text_stays_in_it(shell):
    def marked(text):
        return re.sub("(Oak|Pine|Ash)", r"<span class=hit>\1</span>", text)

    found = columns(
        shell, lambda n: f"<h4>{marked(TITLES[11 - n])}</h4><p>{marked(f'A fine {TITLES[n]} for you')}</p>"
    )
    assert TITLES[::-1] in found.values()


def test_a_value_that_only_some_records_link_is_one_column(shell):
    makers = [f"Works {name}" for name in "ABCDEFGHIJKL"]
    shown = [f"<a href=/maker/{n}>{maker}</a>" if n % 2 else maker for n, maker in enumerate(makers)]
    assert columns(shell, lambda n: f"<span class=maker>{shown[n]}</span>")["maker"] == makers
