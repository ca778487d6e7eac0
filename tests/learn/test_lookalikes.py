"""What resembles a record or a value, but is none."""

import pytest

RESULTS = [{"title": f"結果{n}", "text": f"説明その{n}"} for n in range(1, 7)]
RESULT = "<li class='{kind}'><h2>{title}</h2><p class=setsumei>{text}</p>{more}</li>"


def item(kind="kekka", more="", title="特売", text="今すぐ"):
    return RESULT.format(kind=kind, more=more, title=title, text=text)


def results(other):
    items = [item(**record) for record in RESULTS]
    return "<ol id=list>" + "".join([*items[:3], other, *items[3:]]) + "</ol>"


ADVERTS = {
    "another class and build": "<li class=oshirase><h2>特売</h2><p>今すぐ</p></li>",
    "a class that says so": item("kekka kekka--ad"),
    "a badge with a class": item(more="<span class=sponsored-label>提供</span>"),
    "a badge in words": item(more="<span>広告</span>"),
}


@pytest.mark.parametrize("examples", [1, 2])
@pytest.mark.parametrize("advert", ADVERTS.values(), ids=ADVERTS)
def test_an_advert_is_left_out(learn, apply, advert, examples):
    learnt = learn((results(advert), RESULTS[:examples]))
    assert apply(learnt, results(advert)) == RESULTS, learnt.out


def test_the_user_is_told_of_close_calls(learn):
    assert "leaves out 1 item" in learn((results(item("kekka ad")), RESULTS[:2])).err
    assert "takes in 1 item" in learn((results(item("ninki")), RESULTS[:2])).err


def test_an_advert_may_have_every_field_that_is_asked_for(learn, apply):
    page, titles = results(ADVERTS["another class and build"]), [{"title": r["title"]} for r in RESULTS]
    assert apply(learn((page, titles[:2])), page) == titles


VARIANTS = {
    "a further class": item("kekka ninki"),
    "another class": item("ninki"),
    "a missing field": "<li class='kekka urikire'><h2>特売</h2></li>",
    "a hash": item("kekka x5ad-91"),
    "the word as a value": item(text="広告"),
}


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_a_variant_of_a_record_is_kept(learn, apply, variant):
    learnt = learn((results(variant), RESULTS[:2]))
    assert apply(learnt, results(variant))[3]["title"] == "特売", learnt.out


def test_small_ads_are_records(learn, apply):
    page = "".join(item(f"ad {'ad-top' * (n == 4)}", **record) for n, record in enumerate(RESULTS))
    assert apply(learn((page, RESULTS[:2])), page) == RESULTS


# A review with the score that is wanted, and one with only another score.
SCORES = {
    "label after": (
        "<abbr class=wert title={0}></abbr><div><div class=s>{0}</div><div>Essen</div></div>",
        "<abbr class=wert title={0}></abbr>",
    ),
    "label before": (
        "<span class=note>{0}</span><p><span>Essen</span><span>{0}</span></p>",
        "<span class=note>{0}</span>",
    ),
    "marked label": (
        "<p><b>料理：</b><span class=ten>{0}</span>",
        "<p><b>接客：</b><span class=ten>{0}</span>",
    ),
    "counted noun": (
        "<span class=zahl>{0} Gerichte</span><span class=zahl>20 Fotos</span>",
        "<span class=zahl>{0} Fotos</span>",
    ),
}


@pytest.mark.parametrize(("full", "bare"), SCORES.values(), ids=SCORES)
def test_the_labelled_path_wins_and_the_user_is_told(learn, apply, full, bare):
    scores = {"Ann": 8, "Bob": 7, "Cy": 5, "Di": 4, "Ed": 3, "Flo": 2}
    wanted = [{"name": name, "food": score if score > 5 else None} for name, score in scores.items()]
    page = "".join(
        f"<div class=kritik><h3>{name}</h3>{(full if score > 5 else bare).format(score)}</div>"
        for name, score in scores.items()
    )
    learnt = learn((page, wanted[:2]))
    assert apply(learnt, page) == wanted, learnt.out
    assert '"food": two paths give the examples but disagree on 4 of 4' in learnt.err


def test_a_badge_that_the_examples_share_is_no_label(learn, apply):
    wanted = [{"name": name, "price": 10 + n} for n, name in enumerate(["Tisch", "Lampe", "Vase", "Regal"])]
    card = "<div class=karte>{0}<h3>{name}</h3>{1}<span class=betrag>{price} €</span></div>"
    page = "".join(
        card.format("<i>Neu</i>" * (n < 2), "<i>ab</i>" * (n < 2), **own) for n, own in enumerate(wanted)
    )
    learnt = learn((page, wanted[:2]))
    assert (apply(learnt, page), learnt.err) == (wanted, "")
