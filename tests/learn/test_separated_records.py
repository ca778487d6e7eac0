"""`learn` with no examples, on records that only <br> or <hr> set apart."""

import pytest

from tests.learn.test_discovery import MENU, learnt

CLUBS = [
    ("Schachverein Nord", "Kiel", 41),
    ("Ruderclub an der Alster", "Hamburg", 230),
    ("Chor der Altstadt", "Lübeck", 18),
    ("Wanderfreunde Harz", "Goslar", 77),
    ("Turnverein 1860", "Bremen", 905),
]


def page(form, separator, before="", after="", clubs=CLUBS):
    records = separator.join(form.format(name=name, town=town, n=n) for name, town, n in clubs)
    return f"<meta charset=utf-8>{MENU}<h1>Vereine</h1><div id=liste>{before}{records}{after}</div>"


@pytest.mark.parametrize(
    ("form", "separator"),
    [
        ("{name} – {town} – {n}", "<br>\n"),
        ("{name}, {town}, {n}", "<br clear=all />"),
        ("{name}<br>{town}<br>{n}", "<br>&nbsp;<br>"),
        ("<b>{name}</b><br>\n{town} | {n}<br>", "<hr size=1>"),
        ("{name}<br>Ort: {town}<br>Mitglieder: {n}", "<hr>"),
    ],
)
def test_each_part_of_the_text_is_a_field(shell, form, separator):
    _, records = learnt(shell, page(form, separator, after=separator))
    assert [tuple(record.values()) for record in records] == CLUBS


def test_a_label_that_a_record_lacks_is_null(shell):
    markup = page("{name}<br>Ort: {town}<br>Mitglieder: {n}", "<hr>").replace("Ort: Goslar<br>", "")
    assert learnt(shell, markup)[1][3] == {"title": "Wanderfreunde Harz", "ort": None, "mitglieder": 77}


def test_links_are_kept_and_a_heading_and_a_pager_are_no_records(shell, serve):
    def listing(clubs, pager):
        form = "<a href=/v/{n}>{name}</a> - {town}"
        return page(form, "<br>", "Alle Vereine im Land<br>", f"<br>{pager}", clubs)

    first = listing(CLUBS[:4], "<center><a href=/l?seite=2>Weiter</a></center>")
    site = serve({"/l": first, "/l?seite=2": listing(CLUBS[4:], "")})
    records = shell.run(shell.command("learn", f"{site.url}/l").data, "-o", "-").data
    assert [tuple(own.values()) for own in records] == [(a, b, f"{site.url}/v/{n}") for a, b, n in CLUBS]


def test_the_records_beside_a_heading_and_one_without_a_link_are_kept(shell):
    markup = page("<a href=/v/{n}>{name}</a> - {town}", "<br>", "<h2>Alle Vereine</h2>")
    _, records = learnt(shell, markup.replace("<a href=/v/905>Turnverein 1860</a>", "Turnverein 1860"))
    assert [record["title"] for record in records] == [name for name, *_ in CLUBS]


def test_paragraphs_between_empty_lines_are_an_article(shell):
    text = "The club met in the old mill by the river, as it has done for a hundred years and more. " * 3
    _, (record,) = learnt(shell, f"<h1>The mill</h1><div>{'<br><br>'.join([text] * 5)}</div>")
    assert record["title"] == "The mill"
