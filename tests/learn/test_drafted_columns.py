"""`learn` with no examples keeps apart the values that look alike, on later pages too."""

import pytest

from tests.learn.test_discovery import learnt
from tests.learn.test_shop_markup import NAMES, column, page

TOWNS = ["York", "Leeds", "Bath", "Hull", "Derby", "Ely"]


def cards(rest):
    """`rest` is a form, or a function that gives one for a record's number."""
    return page(lambda n: f"<div class=card><h3>{{link}}</h3>{rest(n) if callable(rest) else rest}</div>")


def columns(records):
    return [column(records, name) for name in records[0]]


def test_a_title_that_is_cut_short_comes_from_the_picture(shell):
    def item(n):
        cut = NAMES[n][:12] + "..." * (len(NAMES[n]) > 12)
        return f"<div><img src=/{n}.jpg alt='{{name}}'><h3><a href=/p/{n}>{cut}</a></h3><p>£{{price}}</div>"

    assert column(learnt(shell, page(item))[1], "title") == NAMES


def test_a_count_after_a_link_is_no_part_of_a_table_s_title(shell):
    def row(n):
        return f"<tr><td>{{link}} {'<span class=count>[{n}]</span>' * (n % 2)}<td>{TOWNS[n]}"

    assert column(learnt(shell, page(row, "<table><tr><th>Topic<th>Town{}</table>"))[1], "Topic") == NAMES


def test_two_rows_with_many_links_are_one_record(shell):
    item = (
        "<tr class=story><td>{n}.<td><span class=headline>{link} <a href=/s/{n}>site{n}.example</a></span>"
        "<tr><td><td class=sub><span class=score>1{n} points</span> <a class=user href=/u/{n}>reader{n}</a> "
        "<span class=age><a href=/i/{n}>{n} hours ago</a></span> <a href=/h/{n}>hide</a> "
        "<a href=/i/{n}>{n}4 comments</a>"
    )
    _, records = learnt(shell, page(item, "<table>{}</table>"))
    assert (column(records, "title"), records[1]["score"]) == (NAMES, 11)


def test_a_shelf_mark_is_no_number_and_takes_no_other_value_s_label(shell):
    rest = "<p><b>On loan:</b> Main branch <span class=shelf>73{n}.10 WAT</span></p>"
    assert learnt(shell, cards(rest))[1][1]["shelf"] == "731.10 WAT"


def test_a_value_that_ends_in_a_colon_is_no_label(shell, apply):
    rest = (
        "<p><span class=label>Published:</span><span class=place>%s :</span>"
        "<span class=publisher>Press {n}</span></p>"
    )
    done, _ = learnt(shell, cards(rest % "London"))
    assert apply(done, cards(rest % "Oxford"))[1]["publisher"] == "Press 1"


def test_a_line_that_opens_with_a_code_is_not_mistaken_for_a_later_one(shell, apply):
    line = "<p class=meta><strong>0110{n}</strong> - Founded in 199{n} by a trust</p>"
    done, records = learnt(shell, cards(line))
    assert [f"0110{n}" for n in range(6)] in columns(records)
    assert apply(done, cards("<p class=meta>Formerly Old Mill</p>" + line)) == records


def test_a_value_without_a_unit_stays_when_one_before_it_is_missing(shell, apply):
    rooms, area = "<span class=fact>{n} hab.</span>", "<span class=fact>9{n} m²</span>"

    def facts(before):
        return cards(lambda n: f"<p>{before}<span class=fact>Cerca de {TOWNS[n]}</span></p>")

    done, _ = learnt(shell, facts(rooms + area))
    assert [f"Cerca de {town}" for town in TOWNS] in columns(apply(done, facts(area), facts(rooms))[:6])


def test_icons_tell_values_apart(shell):
    fact = "<span class=flex><svg class='icon icon-{} h-4'></svg>{}</span>".format
    _, records = learnt(
        shell, cards(lambda n: f"<p>{fact('place', TOWNS[n]) * (n != 2)}{fact('team', 'ABCDEF'[n])}</p>")
    )
    assert column(records, "place") == [*TOWNS[:2], None, *TOWNS[3:]]
    assert column(records, "team") == list("ABCDEF")


def test_an_optional_name_and_a_date_are_no_list(shell):
    markup = cards(lambda n: f"<p>{f'<span>{TOWNS[n]}</span> ' * (n != 2)}<span>2{n}/06/2025</span></p>")
    _, records = learnt(shell, markup)
    assert column(records, "date") == [f"2025-06-2{n}" for n in range(6)]
    assert [*TOWNS[:2], None, *TOWNS[3:]] in columns(records)


def test_a_link_with_a_variant_of_the_class_is_the_same_value(shell):
    def rest(n):
        link = f"<a class=username{'-coloured' * (n % 3 == 1)} href=/u/{n}>{TOWNS[n]}</a>"
        return f"<p class=poster>{link}</p><p class=latest><a class=username href=/u/1{n}>Guest {n}</a></p>"

    _, records = learnt(shell, cards(rest))
    assert [own for own in columns(records) if "Leeds" in own] == [TOWNS]


def test_a_class_for_a_state_splits_no_count(shell):
    stat = "<div class='stat {}'><span class=number>{}</span> <span class=unit>{}</span></div>".format
    markup = cards(lambda n: f"<div>{stat('lit' * (n % 2), n, 'answers')}{stat('', n + 10, 'views')}</div>")
    _, records = learnt(shell, markup)
    assert list(records[0]) == ["title", "url", "answers", "views"]
    assert column(records, "answers") == list(range(6))


def test_a_count_may_pass_a_thousand_on_a_later_page(shell, apply):
    rest = "<p class=price>£{price}</p><p class=views>%s</p>"
    done, _ = learnt(shell, cards(rest % "9{n}0"))
    assert column(apply(done, cards(rest % "9k"), cards(rest % "1,354")), "views")[5:7] == [9000, 1354]


def test_a_few_tags_in_changing_sets_are_a_list(shell):
    tags = [["oak", "ash", "elm", "fir"][n % 4 :] + ["oak", "ash", "elm", "fir"][: n % 4] for n in range(6)]
    tags[0].pop()
    links = ["".join(f"<li><a href=/t/{tag}>{tag}</a>" for tag in own) for own in tags]
    assert tags in columns(learnt(shell, cards(lambda n: f"<ul>{links[n]}</ul>"))[1])


def test_a_time_with_parts_gives_its_datetime(shell):
    rest = "<time datetime=2025-06-1{n}><span class=month>Jun</span> <span class=day>1{n}</span></time>"
    assert learnt(shell, cards(rest))[1][1]["date"] == "2025-06-11"


def test_a_time_beside_a_user_is_no_author(shell):
    rest = "<time class=user-stamp>asked <span>Jun 2{n} at 03:20</span></time><p>{text}, and {text}, {text}"
    assert learnt(shell, cards(rest))[1][1]["date"] == "Jun 21 at 03:20"


def test_a_caption_is_no_column(shell):
    rest = "<p class=reviews>{n} <span class=reviews-word>Bewertungen</span></p>"
    byline = "<p><span class=byAuthor>von</span> <span class=author>Writer {n}</span></p>"
    assert list(learnt(shell, cards(rest + byline))[1][0]) == ["title", "url", "reviews", "author"]


def test_a_value_that_recurs_is_not_taken_for_its_label(shell):
    fact = "<div class=entry><strong>{}</strong> {}</div>".format
    _, records = learnt(
        shell, cards(lambda n: fact("Region", TOWNS[n % 2]) + fact("Closing", "2{n} May 2025"))
    )
    assert list(records[0]) == ["title", "url", "region", "closing"]
    assert (column(records, "region"), records[1]["closing"]) == (TOWNS[:2] * 3, "2025-05-21")


def test_names_that_take_turns_beside_times_are_no_labels(shell):
    stop = "<div class=stop><div class=time>{}</div><div class=port>{}</div></div>".format
    markup = cards(lambda n: f"<div>{stop('0{n}:15', TOWNS[n % 2])}{stop('1{n}:40', TOWNS[2 + n % 3])}</div>")
    assert list(learnt(shell, markup)[1][1].values())[2:] == ["01:15", "Leeds", "11:40", "Hull"]


def test_a_colon_in_an_address_ends_no_label(shell):
    addresses = [f"{TOWNS[n % 3]} Cad. No:{n}/A" for n in range(6)]
    markup = cards(lambda n: f"<p class=line>{addresses[n]}</p><p class=line>Tel: 0216 39{n}</p>")
    assert addresses in columns(learnt(shell, markup)[1])


def test_a_label_names_all_the_links_after_it(shell):
    towns = [TOWNS[n : n + 1 + n % 3] for n in range(6)]
    links = [", ".join(f"<a href=/t/{town}>{town}</a>" for town in own) for own in towns]
    markup = cards(lambda n: f"<p><b>Towns:</b> {links[n]}<br><b>Maker:</b> <a href=/m/{n}>Firm {n}</a></p>")
    _, records = learnt(shell, markup)
    assert (column(records, "towns"), records[1]["maker"]) == (towns, "Firm 1")


@pytest.mark.parametrize(
    "form", ["<b>From:</b> {}<br>\n<b>To:</b>\n {}", "From: {}<br>To: {}", "<b>From:</b> {} <b>To:</b> {}"]
)
def test_each_label_in_an_element_has_its_own_value(shell, form):
    _, records = learnt(shell, cards(lambda n: f"<p>{form.format(TOWNS[n], TOWNS[n - 1])}</p>"))
    assert list(records[1].items())[2:] == [("from", "Leeds"), ("to", "York")]


@pytest.mark.parametrize(("count", "none"), [("{n}", "-"), ("1{n} comentarios", "Sin comentarios")])
def test_a_count_without_digits_on_a_later_page_is_null(shell, apply, count, none):
    done, _ = learnt(shell, cards(f"<p class=replies>{count}</p>"))
    later = cards(lambda n: f"<p class=replies>{count if n else none}</p>")
    assert column(apply(done, later), "replies")[0] is None


def test_numbers_with_spaces_are_known_by_their_units(shell):
    def facts(n):
        return f"<ul>{'<li>201{n}' * (n != 1)}{'<li>7 39{n} mth' * (n != 2)}<li>21 85{n} kg</ul>"

    _, records = learnt(shell, cards(facts))
    assert [list(own.values())[2:] for own in records[1:3]] == [[None, 7391, 21851], [2012, None, 21852]]


@pytest.mark.parametrize(
    ("form", "value"),
    [
        ("Cited by 1{n}", 11),
        ("Closing May 2{n}, 2025", "2025-05-21"),
        ("Windows Server 1{n}", "Windows Server 11"),
    ],
)
def test_a_number_or_a_date_after_fixed_words_has_its_type(shell, form, value):
    assert learnt(shell, cards(f"<p class=status>{form}</p>"))[1][1]["status"] == value
