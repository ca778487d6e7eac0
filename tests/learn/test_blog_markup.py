"""Drafts for the listings of blogs and of version control."""

import pytest

from tests.learn.test_discovery import GOODS, learnt


def posts_with(meta):
    items = (
        f"<article class=post><h2><a href=/p/{n}>{name}</a></h2><footer>{meta(n)}</footer></article>"
        for n, (name, _) in enumerate(GOODS)
    )
    return f"<meta charset=utf-8><main>{''.join(items)}</main>"


def tags_of(number):
    return ["oak", "pine", "steel", "wool", "cane"][number % 3 :][: 1 + number % 4]


@pytest.mark.parametrize(
    ("around", "item", "between"),
    [
        ("<span class=links>Tagged {}</span>", "<a href=/tag/{0}/>{0}</a>", ", "),
        ("<ul><li>{}</ul>", "<a href=/tags/{0}/>{0}</a>", "<li>| "),
        ("<a class=term href=/categories/x/>Shop</a>{}", "<a class=term href=/tags/{0}/>{0}</a>", " "),
        ("{}", "<a class=term href=/tags/{0}/>{0}</a><i hidden><a href=/tags/{0}/>{0}</a></i>", " "),
    ],
    ids=["after a word", "with bars", "beside a category", "with hidden copies"],
)
def test_tags_are_a_list_of_their_words(shell, around, item, between):
    page = posts_with(lambda n: around.format(between.join(map(item.format, tags_of(n)))))
    assert [record["tags"] for record in learnt(shell, page)[1]] == list(map(tags_of, range(6)))


@pytest.mark.parametrize(
    "date",
    [
        "<time datetime=2026-02-1{n}T09:07:00><a href=/p/{n}>February 1{n}, 2026</a></time>",
        "<span title='Feb 1{n}, 2026 09:07:00'>{age} ago</span>",
        "<span>{weekday}, 1{n} Feb 2026 09:07:00 +0000</span>",
    ],
    ids=["a link in a time", "in a title", "as in mail"],
)
def test_a_date_is_one_field_with_its_whole_value(shell, date):
    ages = ["2 days", "3 days", "5 days", "a year", "1 year", "2 years"]
    days = "Tue Wed Thu Fri Sat Sun".split()
    page = posts_with(
        lambda n: f"<span>{'ABC'[n % 3]}nna</span> {date.format(n=n, age=ages[n], weekday=days[n])}"
    )
    values = list(learnt(shell, page)[1][4].values())
    assert (values[:3], [own[:19] for own in values[3:]]) == (
        [GOODS[4][0], "/p/4", "Bnna"],
        ["2026-02-14T09:07:00"],
    )


def test_rows_in_two_colours_are_one_listing_though_the_first_has_a_badge(shell):
    badge = "<span class=refs><span class=head><a href=/b>main</a></span></span>"
    rows = "".join(
        f"<tr class={['dark', 'light'][n % 2]}><td><i>2026-02-1{n}</i>"
        f"<td class=by><a href=/u/{n}>{'ABC'[n % 3]}nna</a>"
        f"<td><a class=subject href=/c/{n}>{name}</a>{badge * (n == 0)}"
        f"<td><a href=/d/{n}>diff</a> | <a href=/t/{n}>tree</a>"
        for n, (name, _) in enumerate(GOODS)
    )
    records = learnt(shell, f"<table>{rows}</table>")[1]
    assert [record["title"] for record in records] == [name for name, _ in GOODS]


@pytest.mark.parametrize(
    ("links", "is_next"),
    [
        ("<a href='/log.cgi?p=x;a=log;pg=1'>next</a>", True),
        ("<a href=/log/febd711c7cae>(0)</a> <a href=/log/tip>tip</a>", False),
    ],
    ids=["after a semicolon", "in a hash"],
)
def test_which_number_in_an_address_is_a_page_number(shell, links, is_next):
    assert ("next" in learnt(shell, f"{posts_with(str)}<div>{links}</div>")[0].data) == is_next


def test_a_topic_before_a_title_is_no_label(shell):
    topics = ["docs: ", "", "parser: ", "", "cache: ", ""] * 2
    titles = [topic + name for topic, (name, _) in zip(topics, GOODS + GOODS[::-1], strict=True)]
    items = "".join(
        f"<li><a href=/c/{n}><span class=line1>{title}</span> <span class=line2>{'ABC'[n % 3]}nna</span></a>"
        for n, title in enumerate(titles)
    )
    records = learnt(shell, f"<ul>{items}</ul>")[1]
    assert titles in [[record[name] for record in records] for name in records[0]]
