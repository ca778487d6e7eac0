from html import escape

import pytest
from ada_url import join_url
from hypothesis import given
from hypothesis import strategies as st

from scrapeflow.core.errors import BadValue
from scrapeflow.values.urls import resolve

ARCHIVED = "https://archive.example/2020/http://shop.example/list/1.html"


def links_of(shell, page, path="a/@href", base=ARCHIVED):
    config = {"reader": {"type": "html", "base_url": base}, "imports": {"u": [path, "absolute_url"]}}
    return shell.run(config, shell.write("a.html", page)).data["u"]


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("2.html", "https://archive.example/2020/http://shop.example/list/2.html"),
        ("../a//b", "https://archive.example/2020/http://shop.example/a//b"),
        ("/a/%2E%2e/b", "https://archive.example/b"),
        ("\\a\\b?c\\d", "https://archive.example/a/b?c\\d"),
        ("/café au lait?q=é", "https://archive.example/caf%C3%A9%20au%20lait?q=%C3%A9"),
        ("HTTP://Bücher.Example:80", "http://xn--bcher-kva.example/"),
        (" /a\n/b ", "https://archive.example/a/b"),
    ],
)
def test_a_link_resolves_as_in_a_browser(shell, link, expected):
    assert links_of(shell, f'<meta charset=utf-8><a href="{link}">') == [expected]


@pytest.mark.parametrize(
    ("encoding", "word", "query"),
    [
        ("koi8-r", "сыр", "%D3%D9%D2"),
        ("euc-jp", "茶", "%C3%E3"),
        ("iso-8859-1", "é&#9731;", "%E9%26%239731%3B"),
    ],
)
def test_only_the_query_is_escaped_in_the_encoding_of_the_page(shell, encoding, word, query):
    page = f'<meta charset={encoding}><a href="/&eacute;?q={word}&amp;p=%41#&eacute;">'.encode(encoding)
    assert links_of(shell, page) == [f"https://archive.example/%C3%A9?q={query}&p=%41#%C3%A9"]


@given(st.text("a./%2eE?#' é\\:^|", max_size=8))
def test_the_quick_join_agrees_with_the_parser(link):
    try:
        expected = join_url(ARCHIVED, link)
    except ValueError:
        with pytest.raises(BadValue):
            resolve(link, ARCHIVED)
    else:
        assert resolve(link, ARCHIVED) == expected


def test_absolute_url_takes_the_link_of_an_element(shell):
    page = '<a href="/p/7">Pine shelf</a><img src="/i/7.png"><cite>/p/8</cite><a name=top></a>'
    assert links_of(shell, page, "css:a, img, cite") == [
        *(f"https://archive.example/{path}" for path in ("p/7", "i/7.png", "p/8")),
        None,
    ]


@pytest.mark.parametrize("page", ['<h2><a href="/p/7">Pine shelf</a></h2>', "<h2>Shelf</h2>"])
def test_absolute_url_does_not_take_a_title_for_a_link(shell, page):
    config = {"u": ["css:h2", "one", {"absolute_url": "https://shop.example/"}]}
    outcome = shell.run(config, shell.write("a.html", page))
    assert outcome.status == 1
    assert "href" in outcome.err


def test_absolute_url_takes_a_number_and_gives_null_for_a_blank(shell):
    config = {"u": ["ids", {"absolute_url": "https://shop.example/p/"}]}
    outcome = shell.run(config, shell.write("a.json", '{"ids": [7, " "]}'))
    assert outcome.data == {"u": ["https://shop.example/p/7", None]}


def test_url_encode(shell):
    config = {"u": ["q", "url_encode", {"format": "/find/{}"}]}
    assert shell.run(config, shell.write("a.csv", "q\na/b & é 5%\n")).data == [
        {"u": "/find/a%2Fb%20%26%20%C3%A9%205%25"}
    ]


def test_an_inner_xml_base_keeps_its_double_slash(shell):
    feed = f'<feed><entry xml:base="{ARCHIVED}"><link href="2.html"/></entry></feed>'
    config = {"each": "entry", "imports": {"u": ["link", "one", "absolute_url"]}}
    assert shell.run(config, shell.write("a.xml", feed)).data == [{"u": ARCHIVED.replace("1.html", "2.html")}]


@pytest.mark.parametrize(
    "link",
    [
        [".", "one", {"format": "/find?in=all&q={}"}],
        [".", "one", "url_encode", {"format": "/find?q={}&in=all"}],
        {"any": [["a"], [".", "one", {"format": "/find?in=all&q={}"}]]},
    ],
)
def test_a_value_in_the_query_of_a_followed_link_arrives_whole(shell, serve, link):
    terms = ["B&B", "F# 100%", "C++", "a=b?é"]
    site = serve(
        {
            "/": "".join(f"<li>{escape(term)}" for term in terms),
            "/find": lambda asked: f"<p>{escape(asked.query['q'])}",
        }
    )
    found = {"follow": link, "inline": True, "imports": {"q": ["p", "one"]}}
    outcome = shell.run({"each": "css:li", "imports": {"found": found}}, site.url)
    assert [record["q"] for record in outcome.data] == terms


def test_format_leaves_a_whole_query_of_a_followed_link_alone(shell, serve):
    site = serve({"/": "<li>q=oak&amp;p=2", "/find": lambda asked: f"<p>{asked.query['p']}"})
    found = {"follow": [".", "one", {"format": "/find?{}"}], "imports": {"p": ["p", "one"]}}
    outcome = shell.run({"each": "css:li", "imports": {"found": found}}, site.url)
    assert outcome.data == [{"found": {"p": "2"}}]
