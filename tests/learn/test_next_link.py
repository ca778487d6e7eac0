"""The `next` that `learn` finds without examples, in the many ways that sites write their pagers."""

import pytest

LAST = 5
NAMES = ["Oak desk", "Pine shelf for the hall", "Steel reading lamp", "Wool rug, hand woven"]
QUERY = "/l?p={}".format
LINK = "<a href='{url}'>{n}</a> "


def page(number, pager):
    cards = "".join(
        f"<li class=card><h3><a href=/item/{4 * number + n}>{name}</a></h3><b>£{n + 1}9</b>"
        for n, name in enumerate(NAMES)
    )
    return f"<meta charset=utf-8><a href=/>Home</a><ul>{cards}</ul>{pager}<a href=/about>About</a>"


def numbers(here, link=LINK, around="<div class=pages>{}</div>", spell=str):
    """A row that shows the pages up to two away."""

    def pager(current, url):
        near = range(max(1, current - 2), min(LAST, current + 2) + 1)
        return around.format(
            "".join((here if n == current else link).format(n=spell(n), url=url(n)) for n in near)
        )

    return pager


def steps(back, forward, dead=""):
    def pager(n, url):
        before = back.format(url=url(n - 1), n=n - 1) if n > 1 else ""
        return f"<div>{before} {forward.format(url=url(n + 1), n=n + 1) if n < LAST else dead}</div>"

    return pager


def blocks(current, url):
    """Three numbers at a time, and an arrow to the next three."""
    shown = (1, 2, 3) if current < 4 else (4, 5)
    row = "".join(f"<strong>{n}</strong>" if n == current else LINK.format(n=n, url=url(n)) for n in shown)
    return f"<div class=paging>{row}{LINK.format(n='다음', url=url(4)) * (current < 4)}</div>"


def all_four(n, url):
    targets = {"首页": 1, "上一页": max(1, n - 1), "下一页": min(LAST, n + 1), "尾页": LAST}
    return "".join(LINK.format(n=word, url=url(target)) for word, target in targets.items())


def both(one, other):
    return lambda n, url: one(n, url) + other(n, url)


def first_bare(form, first="/l"):
    return lambda n: form(n) if n > 1 else first


def words(back, forward):
    return steps(f"<a href='{{url}}'>{back}</a>", f"<a href='{{url}}'>{forward}</a>")


ROOMS = "<div class=rooms><a class=selected href=/l?rooms=1>1</a><a href=/l?rooms=2>2</a></div>"
PAGERS = {
    "bold number": (numbers("<b>{n}</b> "), QUERY),
    "bare number": (numbers("{n} "), QUERY),
    "in brackets": (numbers("[{n}] ", "<a href='{url}'>[{n}]</a> "), QUERY),
    "bootstrap": (numbers("<li class=active><a href=#>{n}</a>", f"<li>{LINK}", "<ul>{}</ul>"), QUERY),
    "class in German": (numbers("<a class=aktiv href='{url}'>{n}</a>"), first_bare("/l/seite/{}/".format)),
    "utility classes": (
        numbers(
            "<a class='px-2 bg-sky-600' href='{url}'>{n}</a>",
            "<a class='px-2 active:ring' href='{url}'>{n}</a>",
        ),
        first_bare(QUERY),
    ),
    "unmarked": (numbers(LINK), first_bare(QUERY)),
    "typed number": (numbers("<input value={n}>"), QUERY),
    "Persian digits": (numbers("<span>{n}</span>", spell="۰۱۲۳۴۵".__getitem__), QUERY),
    "with a word": (
        numbers("<em>{n}</em>", spell="第{}页".format),
        first_bare("/l_{}.html".format, "/l.html"),
    ),
    "thousands": (numbers("<span class=current>{n}</span>", spell="1,09{}".format), "/l/page/109{}".format),
    "ranges": (
        numbers("<b>{n}</b> ", spell=lambda n: f"{4 * n - 3}–{4 * n}"),
        lambda n: f"/l?von={4 * n - 4}",
    ),
    "from zero": (numbers("<i aria-current=page>{n}</i>"), first_bare(lambda n: f"/l?page={n - 1}")),
    "blocks": (blocks, QUERY),
    "beside a filter": (both(lambda *_: ROOMS, numbers("<b>{n}</b>")), first_bare(QUERY)),
    "words and numbers": (both(numbers("<i>{n}</i>"), words("Назад", "Далее")), QUERY),
    "rel in the head": (steps("", "<link rel=next href='{url}'>"), QUERY),
    "words": (words("前へ", "次へ"), first_bare(QUERY)),
    "words from zero": (words("Önceki", "Sonraki"), first_bare(lambda n: f"/l?sayfa={n - 1}")),
    "first to last": (all_four, lambda n: f"/list_7_{n}.html"),
    "first to last from zero": (all_four, first_bare(lambda n: f"/l/index_{n - 1}.html", "/l/index.html")),
    "offset and size": (words("Anterior", "Siguiente"), first_bare(lambda n: f"/l?desde={4 * n - 4}&n=4")),
    "offset unlike the count": (words("Retour", "Suite"), first_bare(lambda n: f"/l?start={9 * n - 9}")),
    "numbers as pictures": (numbers("<img src=/{n}r.gif>", "<a href='{url}'><img src=/{n}.gif></a>"), QUERY),
    "number in the words": (words("Sivu {n}", "Sivulle {n} »"), QUERY),
    "older posts": (
        steps(
            "<p class=nav-next><a href='{url}'>Nyere »</a>",
            "<p class=nav-previous><a href='{url}'>« Ældre</a>",
        ),
        first_bare("/blog/page/{}/".format, "/blog/"),
    ),
    "time as cursor": (
        words("Novější", "Starší"),
        first_bare(lambda n: f"/search?max=2025-0{9 - n}-01T10", "/"),
    ),
    "token as cursor": (words("‹ zpět", "dál ›"), first_bare(lambda n: f"/l?after=t3_{'xkqzbm'[n]}9fa")),
    "pictures": (words("<img src=/i/fl_g.gif>", "<img src=/i/fl_d.gif>"), QUERY),
    "icons": (words("<i class='fa fa-angle-left'></i>", "<i class='fa fa-angle-right'></i>"), QUERY),
    "drawings": (words("<svg><path d='M15 6l-6 6'/></svg>", "<svg><path d='M9 6l6 6'/></svg>"), QUERY),
    "right to left": (words("→ הקודם", "הבא ←"), first_bare(lambda n: f"/l?c={'xkqzbm'[n]}81xq2")),
    "disabled at the end": (
        steps(
            "<a class=btn href='{url}'>‹</a>",
            "<a class='btn next' href='{url}'>›</a>",
            "<a class='next disabled' href=#>›</a>",
        ),
        QUERY,
    ),
    "other words on page 1": (
        lambda n, url: words("", "Mehr" if n == 1 else "Weiter")(n, url).replace("<a", "<a class=mehr"),
        QUERY,
    ),
}


def served(serve, name):
    """The addresses of a listing's pages."""
    pager, url = PAGERS[name]
    site = serve({url(n): page(n, pager(n, url)) for n in range(1, LAST + 1)})
    return [site.url + url(n) for n in range(1, LAST + 1)]


def assert_leads_on(shell, path, urls):
    """From each page to the next, and never out of the listing."""
    config = {"imports": {"to": [path if path[0] == "/" else f"css:{path}", "absolute_url"]}}
    for record, following in zip(shell.run(config, *urls, "-o", "-").data, [*urls[1:], None], strict=True):
        links = {link.partition("#")[0] for link in record["to"] if link}
        assert links <= set(urls), path
        assert following is None or following in links, path


@pytest.mark.parametrize("name", PAGERS)
def test_the_next_link_holds_on_every_page(shell, serve, name):
    urls = served(serve, name)
    assert_leads_on(shell, shell.command("learn", urls[0]).data["next"], urls)


def test_the_last_page_is_not_the_next_of_a_saved_page(shell):
    links = "<a href=index_1.html>下一页</a> <a href=index_2.html>尾页</a>"
    assert "下一页" in shell.command("learn", shell.write("page.html", page(1, links))).data["next"]


@pytest.mark.parametrize("name", ["rel in the head", "bootstrap", "unmarked", "disabled at the end"])
def test_a_run_reads_each_record_once(shell, serve, name):
    run = shell.run(shell.command("learn", served(serve, name)[0]).data, "-o", "-")
    assert run.status == 0, run.err
    assert [int(record["url"].rpartition("/")[2]) for record in run.data] == list(range(4, 24))


@pytest.mark.parametrize(
    ("address", "links"),
    [
        ("/l", "<p>Show <b>10</b> <a href=?n=20>20</a> <a href=?n=50>50</a></p>"),
        ("/l?p=3", "<p><a href=?p=1>1</a> <a href=?p=2>2</a> <b>3</b></p><link rel=next href=?p=4>"),
        ("/l?p=3", "<div class=pager><a class=next href=?p=2>Nyere »</a></div>"),
        ("/l?p=3", "<ul class=pager><li class='next disabled'><a href=?p=4>›</a></ul>"),
        ("/l", "".join(f"<a href=/day/{n}>{n}</a>" if n != 9 else "<b>9</b>" for n in range(1, 31))),
        ("/l/2023", "<a href=/l/2022>2022</a> <b>2023</b> <a href=/l/2024>2024</a>"),
        ("/t7-3", "<p class=pager><a href=/t?p=2>‹</a><a href=/t?p=1>1</a><a href=/t?p=2>2</a><b>3</b>"),
        ("/", "<a href=/2><h4>Model 2</h4>Learn more</a>"),
        ("/2024/11/", "<p id=next><a href=/2024/12/>Dec »</a>"),
        ("/l", "<a class=carousel-next href=#>›</a> <a href=/about>About us ›</a>"),
        ("/news/oak-is-back", "<a rel=next class=next href=/news/pine-is-next>Pine is next →</a>"),
        ("/l", "<a href='?sort=price&page=1'>Preis</a> <a href='?sort=name&page=1'>Name</a>"),
        ("/c/3", "".join(f"<a href=/c/{n}>Department {name}</a>" for n, name in enumerate("abcdefg"))),
    ],
)
def test_other_numbers_and_arrows_are_no_next_link(shell, serve, address, links):
    site = serve({address: page(1, links)})
    assert "next" not in shell.command("learn", site.url + address).data


@pytest.mark.parametrize("name", ["bold number", "words", "icons", "words and numbers", "older posts"])
@pytest.mark.parametrize("number", [1, 3])
def test_a_saved_page_without_an_address_has_its_next_link_too(shell, serve, name, number):
    pager, url = PAGERS[name]
    config = shell.command("learn", shell.write("saved.html", page(number, pager(number, url)))).data
    assert_leads_on(shell, config["next"], served(serve, name))


@pytest.mark.parametrize(
    ("back", "on"), [("Poprzednia", "Następna"), ("上一页", "下一页"), ("السابق", "التالي")]
)
def test_words_tell_the_way_where_the_address_does_not(shell, back, on):
    links = f"<p><a href=/l?c=k81xq2>{back}</a> <a href=/l?c=z81xq7>{on}</a></p>"
    assert on in shell.command("learn", shell.write("saved.html", page(2, links))).data["next"]


def test_a_saved_later_page_has_its_next_link_and_a_reply_button_is_none(shell):
    def config(links):
        return shell.command("learn", shell.write("a.html", page(4, links))).data

    assert "Weiter" in config("<a href=/l?page=5>Weiter</a>")["next"]
    assert "next" not in config("<a href=/reply?s=e3c94620532c><img src=/i/antwort.gif></a>")


def test_a_saved_page_takes_no_number_in_a_menu_for_a_page(shell):
    links = "<a href=/help>Help</a> <a href=/jobs>Jobs</a> <a href=/htc-2>HTC</a>"
    assert "next" not in shell.command("learn", shell.write("a.html", page(1, links))).data
