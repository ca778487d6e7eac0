"""`learn` proposes the locale that a page declares."""

import json

import pytest


def article(day, views="1,2 Mio.", lang="de"):
    return (
        f'<html lang="{lang}"><h1>Bericht</h1><p class=date>{day}</p>'
        f"<p class=by>Geändert am {day} von Eva</p><p class=views>{views}</p>"
    )


def test_dates_in_words_and_multipliers(learn, apply):
    learnt = learn((article("4. März 2025"), {"date": "2025-03-04", "views": 1200000}))
    assert json.loads(learnt.out)["locale"] == "de"
    assert apply(learnt, article("12. Okt. 2024", "830")) == [{"date": "2024-10-12", "views": 830}]


@pytest.mark.parametrize(
    ("lang", "seen", "unseen"),
    [
        ("de", "Stand: 4. April 2025 (Eva)", "Stand: 12. Oktober 2024 (Jo)"),
        ("es", "Publicado el 4 de abril de 2025 por Eva", "Publicado el 12 de octubre de 2024 por Jo"),
        ("ru", "Дата: 4 апреля 2025, Ева", "Дата: 12 октября 2024, Ян"),
        ("ko", "입력 2025년 4월 4일 김", "입력 2024년 10월 12일 이"),
    ],
)
def test_a_date_inside_a_sentence(learn, apply, lang, seen, unseen):
    page = f'<html lang="{lang}"><h1>T</h1><p class=meta>{{}}</p>'.format
    assert apply(learn((page(seen), {"day": "2025-04-04"})), page(unseen)) == [{"day": "2024-10-12"}]


@pytest.mark.parametrize("lang", ["en", "", "{{ lang }}"])
def test_no_locale_is_proposed_without_grounds(learn, lang):
    assert "locale" not in json.loads(learn((article("2025-03-04", lang=lang), {"date": "2025-03-04"})).out)


def test_a_table(shell):
    rows = "<tr><th>Tag<th>Preis<tr><td>4. März 2025<td>1.250<tr><td>1. Mai 2025<td>2.500"
    page = shell.write("t.html", f"<html lang=de-DE><meta charset=utf-8><table>{rows}</table>")
    learnt = shell.command("learn", page)
    assert '"de-DE"' in learnt.err
    assert shell.run(learnt.out, page).data[0] == {"Tag": "2025-03-04", "Preis": 1250}
