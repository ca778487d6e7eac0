"""What one example in a listing gives for records that are built a little differently."""

import pytest

NAMES = ["Oak desk", "Pine shelf", "Steel reading lamp", "Wool rug", "Glass vase", "Birch stool"]


def listing(insides):
    cards = (
        f"<li class=card><h3><a href=/p/{n}>{name}</a></h3>{inside}"
        for n, (name, inside) in enumerate(zip(NAMES, insides, strict=False))
    )
    return f"<ul>{''.join(cards)}</ul>"


@pytest.fixture
def column(learn, apply):
    """A field's values, learnt from the first of these records, in them or in the `later` ones."""

    def run(name, example, seen, later=None):
        learnt = learn((listing(seen), {"name": NAMES[0], **example}))
        return [record[name] for record in apply(learnt, listing(later or seen))]

    return run


AMOUNT = "<span class=amount>£{}.50</span>".format


def plain(price):
    return f"<p class=cost>{AMOUNT(price)}</p>"


def reduced(former, price, label=""):
    return f"<p class=cost><del>{AMOUNT(former)}</del> {label}<ins>{AMOUNT(price)}</ins></p>"


def test_a_former_price_that_first_shows_later_is_passed_over(column):
    seen = ["<p>" + AMOUNT(n) + "</p>" for n in (10, 20, 30, 40)]
    assert column("price", {"price": 10.5}, seen, [reduced(9, 7), plain(8)]) == [7.5, 8.5]


@pytest.mark.parametrize("label", ["", "<span>Price now:</span>"])
def test_a_reduced_example_gives_the_plain_prices_too(column, label):
    seen = [reduced(19, 10, label), plain(20), plain(30), plain(40), reduced(59, 50, label)]
    assert column("price", {"price": 10.5}, seen) == [10.5, 20.5, 30.5, 40.5, 50.5]
    assert column("was", {"was": 19.5}, seen) == [19.5, None, None, None, 59.5]


@pytest.mark.parametrize("example", [{"price": 10, "was": 19}, {"was": 19, "price": 10}])
def test_a_single_price_is_not_also_the_former_one(column, example):
    rows = [(19, 10), (20,), (30,), (49, 40), (50,)]
    seen = ["<div>" + "".join(f"<p class=figure>${n}.00</p>" for n in row) + "</div>" for row in rows]
    assert column("price", example, seen) == [10, 20, 30, 40, 50]
    assert column("was", example, seen) == [19, None, None, 49, None]


@pytest.mark.parametrize("cents", ["99", "00"])
@pytest.mark.parametrize("mark", ["", ","])
def test_cents_in_an_element_of_their_own(column, cents, mark):
    form = "<div class=sum><span class=price>{}" + mark + "</span><sup>{}</sup><i>zł</i></div>"
    seen = [form.format(*own) for own in [("689", cents), ("1 249", "50"), ("7", "05")]]
    first = float(f"689.{cents}")
    assert column("price", {"price": first}, seen) == [first, 1249.5, 7.05]


def facts(**shown):
    fact = "<span class=flex><svg class='ico ico-{}'></svg>{}</span>".format
    return f"<div class=facts>{''.join(fact(*own) for own in shown.items())}</div>"


def test_values_are_told_apart_by_their_icons(column):
    seen = [facts(pin=town, case="Contract") for town in ("York", "Leeds", "Bath")]
    later = [facts(case="Casual"), facts(pin="Hull", case="Seasonal")]
    example = {"town": "York", "terms": "Contract"}
    assert column("town", example, seen, later) == [None, "Hull"]
    assert column("terms", example, seen, later) == ["Casual", "Seasonal"]


def test_neighbours_are_not_glued_to_a_value(column):
    rows = [["New"], ["Used", "Pickup"], ["New", "Post"], ["Worn"]]
    seen = [
        "<div class=traits>" + "".join(f"<span class=chip>{v}</span>" for v in r) + "</div>" for r in rows
    ]
    assert column("state", {"state": "New"}, seen) == ["New", "Used", "New", "Worn"]


def test_an_added_line_shifts_no_value(column):
    form = "<p class=meta><b>{0}07</b> - Founded on {0} June 2025</p><p>{0} High Street</p>".format
    seen, later = list(map(form, (11, 12, 13))), ["<p class=meta>Formerly: <i>Mill</i></p>" + form(14)]
    example = {"day": "2025-06-11", "address": "11 High Street"}
    assert column("day", example, seen, later) == ["2025-06-14"]
    assert column("address", example, seen, later) == ["14 High Street"]


def test_a_cut_text_is_taken_whole_from_its_attribute(column):
    notes = ["Short note", "A longer note on the care of wood", "Other note"]
    seen = [f"<p class=note title='{own}'>{own if len(own) < 15 else own[:12] + '…'}</p>" for own in notes]
    assert column("note", {"note": notes[0]}, seen) == notes


@pytest.mark.parametrize("seen", [("224", "31", "870"), ("224", "1500", "12k")])
def test_a_count_may_be_shortened(column, seen):
    seen, later = ([f"<p class=views>{n}</p>" for n in own] for own in (seen, ("9k", "1.2k", "5")))
    assert column("views", {"views": 224}, seen, later) == [9000, 1200, 5]


def test_what_follows_a_cut_text_is_not_its_rest(column):
    form = "<div><p itemprop=note>{}</p>{}</div>".format
    seen = [form("Short note", "")] * 2 + [form("A note on…", " More")]
    seen = [f"<b>Remark</b>{own}" for own in seen]
    assert column("note", {"note": "Short note"}, seen)[-1] == "A note on…"


GOALS = [(0, 0), (4, 2), (1, 1), (1, 3), (3, 0)]


def test_the_record_with_all_the_values_is_the_example(learn, apply):
    teams = [("Avon", "Brill"), ("Colne", "Deal"), ("Ely", "Avon"), ("Deal", "Ely"), ("Brill", "Avon")]
    side = "<div class='side side-{}'><span class=club>{}</span> <span class=tally>{}</span></div>".format
    games = [
        {"home": home, "away": away, "home_goals": scored, "away_goals": let_in, "url": f"/game/{n}"}
        | {"prize": NAMES[n], "crowd": 951 + n}
        for n, ((home, away), (scored, let_in)) in enumerate(zip(teams, GOALS, strict=True))
    ]
    page = "".join(
        f"<div class=game>{''.join(side(end, own[end], own[f'{end}_goals']) for end in ('home', 'away'))}"
        f"<p class=prize>{own['prize']}</p><p class=gate>{own['crowd']}</p>"
        f"<a href={own['url']}>Report</a></div>"
        for own in games
    )
    assert apply(learn((page, games[0])), page) == games


@pytest.mark.parametrize("names", [("kp", "imdb"), ("imdb", "kp")])
def test_a_short_class_with_the_fields_name_tells_equal_examples_apart(column, names):
    seen = [f"<p class='mark kp'>{a}.5</p><p class='mark imdb'>{b}.5</p>" for a, b in GOALS]
    example = dict.fromkeys(names, 0.5)
    assert column("kp", example, seen) == [a + 0.5 for a, _ in GOALS]
    assert column("imdb", example, seen) == [b + 0.5 for _, b in GOALS]


@pytest.mark.parametrize(
    "form",
    [
        "<b class=tally>{}</b> <b class=tally>{}</b>",
        "<p class=x1>{}</p><p class=visitors>{}</p>",
        "<p class=result>{} - {}</p>",
    ],
)
def test_equal_examples_take_their_places_in_order(learn, apply, form):
    page = listing([form.format(*own) for own in GOALS])
    learnt = learn((page, {"name": NAMES[0], "won": 0, "lost": 0}))
    assert [(own["won"], own["lost"]) for own in apply(learnt, page)] == GOALS
    assert '"won": its example equals that of "lost"' in learnt.err


def test_two_fields_may_read_a_value_that_shows_once(column):
    seen = [f"<p>{n}1</p>" if n != 3 else "<p>9</p><p>31</p>" for n in range(1, 6)]
    example = {"one": 11, "other": 11}
    assert column("one", example, seen) == column("other", example, seen)


@pytest.mark.parametrize("others", [{}, {"hours": 7396, "weight": 850}])
@pytest.mark.parametrize("is_seen", [True, False])
def test_a_number_with_a_unit_does_not_stand_in_for_a_bare_one(column, others, is_seen):
    rows = [["2012", "7396 h", "850 kg"], ["2017", "960 h"], ["2014"], ["1457 h", "900 kg"], ["350 kg"]]
    later = ["<ul class=specs>" + "".join(f"<li>{v}</li>" for v in row) + "</ul>" for row in rows]
    seen = later if is_seen else [*later[:3], later[1]]
    assert column("year", {"year": 2012, **others}, seen, later) == [2012, 2017, 2014, None, None]


def test_an_icon_between_two_like_parts_is_no_label(column):
    stop = "<div class=stop><div class=time>{}</div><div class=town>{}</div></div>".format
    form = "<div class=way>{}<div class=via><i class=material-icons>train</i>{}</div>{}</div>".format
    seen = [
        form(stop(f"0{n}:25", "York"), "<b>1 change</b>" * (n == 5), stop(f"1{n}:05", "Hull"))
        for n in range(6)
    ]
    example = {"leaves": "00:25", "arrives": "10:05"}
    assert column("leaves", example, seen[:5], seen) == [f"0{n}:25" for n in range(6)]
    assert column("arrives", example, seen[:5], seen) == [f"1{n}:05" for n in range(6)]
