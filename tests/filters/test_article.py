import json

import pytest

PARTS = ("text", "markdown", "html", "title", "author", "published")
STORIES = {
    "de": [
        "Die alte Brücke über den Fluss wird im Frühjahr abgerissen, wie die Stadt am Montag mitteilte.",
        "Ein Neubau soll in zwei Jahren stehen. Bis dahin verkehrt eine Fähre, die auch Fahrräder mitnimmt.",
        "Die Anwohner hatten lange für den Erhalt gekämpft und über viertausend Unterschriften gesammelt.",
    ],
    "ja": [
        "市は月曜日、川に架かる古い橋を来年の春に取り壊すと発表した。工事は夏まで続く。",
        "新しい橋は二年後に完成する予定で、それまでは自転車も載せられる渡し船が運航される。",
        "住民は長年にわたり保存を求め、四千人を超える署名を集めて市に提出していた。",
    ],
    "th": [
        "เทศบาลแจ้งเมื่อวันจันทร์ว่าสะพานเก่าข้ามแม่น้ำจะถูกรื้อถอนในฤดูร้อนปีหน้า และงานจะใช้เวลาหลายเดือน",
        "สะพานใหม่จะสร้างเสร็จภายในสองปี ระหว่างนี้จะมีเรือข้ามฟากซึ่งรับจักรยานขึ้นเรือได้ด้วยทุกวัน",
        "ชาวบ้านเรียกร้องให้อนุรักษ์สะพานมานานหลายปี และได้รวบรวมรายชื่อมากกว่าสี่พันคนยื่นต่อเทศบาล",
    ],
}
STORY = STORIES["de"]
FILLER = "Dieser lange Satz gehört nicht zum Artikel, auch wenn er ganz so aussieht, als täte er es. "
MENU = "<ul>" + "".join(f'<li><a href="/{n}">Rubrik {n}</a></li>' for n in range(12)) + "</ul>"


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def page(content, head=""):
    return f"""<html><head><meta charset="utf-8">{head}</head><body><div>{MENU}</div>
      <div class="layout has-sidebar"><div>{content}</div><aside><p>1 {FILLER}</p></aside></div>
      <div id="comments">{paragraphs(f"{n} {FILLER}" for n in range(9))}</div>
      <div class="cookieBanner"><p>{FILLER * 20}</p></div><footer><p>2 {FILLER}</p></footer>"""


def article(shell, html, **keys):
    imports = {part: [".", "one", {"article": part}] for part in PARTS}
    config = {"reader": {"type": "html", "base_url": "https://x.example/a/"}, "imports": imports, **keys}
    return shell.run(config, shell.write("in.html", html)).data


@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
def test_the_text_without_what_surrounds_it(shell, story):
    content = f"""<h1>Brücke</h1><div>3 Min.</div><p>{story[0]}</p><div class="ad-slot">Anzeige</div>
      <p>{story[1]}</p><p><a href="/b">Mehr dazu</a></p><p hidden>{FILLER}</p><p>{story[2]}</p>{MENU}"""
    assert article(shell, page(content))["text"] == "\n".join(story)


@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
def test_a_flat_page_loses_its_banner_and_its_links(shell, story):
    links = "".join(
        f"<li><a href=/{n}>Noch eine Geschichte aus unserer Stadt, die {n}.</a>" for n in range(4)
    )
    html = f"""<meta charset=utf-8><header><a href=/>Tagblatt</a><p>{FILLER}</p></header>
      <h1>Brücke</h1>{paragraphs(story)}<div><h3>Mehr</h3><ul>{links}</ul></div>"""
    assert article(shell, html)["text"] == "\n".join(story)


def test_markup_keeps_structure_and_nothing_that_runs(shell):
    content = f"""<h1>T</h1><section><p class="x" onclick="f()">{STORY[0]} <a href="b">Plan</a>
      <a href=" java\tscript:f()">zu</a></p><script>f()</script><h2>Bau</h2>
      <figure><img src="grau.gif" data-src="/f.jpg" alt="Fähre"><figcaption>Foto: N</figcaption></figure>
      <div class="share"><img src="/icon.png"></div><ul><li>eins<li><b>zwei</b></ul>
      <table><tr><th>a<th>b<tr><td>1<td>2</table><pre>if x:\n    y</pre><p>{STORY[1]}</p></section>"""
    found = article(shell, page(content + paragraphs(STORY[2:])))
    assert found["text"].splitlines()[:8] == [
        *(f"{STORY[0]} Plan zu", "Bau", "eins", "zwei", "a\tb", "1\t2", "if x:", "    y")
    ]
    assert found["html"].startswith(f'<p>{STORY[0]} <a href="https://x.example/a/b">Plan</a>')
    assert not [word for word in ("script", "onclick", "class", "icon", "Foto") if word in found["html"]]
    for markdown in ("## Bau", "![Fähre](https://x.example/f.jpg)", "- **zwei**", "| 1 | 2 |", "```\nif x:"):
        assert markdown in found["markdown"]


def test_other_fields_see_the_whole_tree(shell):
    whole = [".", "one", "HTML"]
    config = {"before": whole, **{part: [".", "one", {"article": part}] for part in PARTS}, "after": whole}
    found = shell.run(config, shell.write("in.html", page(paragraphs(STORY)))).data
    assert "cookieBanner" in found["before"]
    assert found["after"] == found["before"]


@pytest.mark.parametrize(
    "html",
    [
        f"{MENU}<h1>404</h1><p>Nicht gefunden.</p>",
        f"<main>{MENU}</main><footer>{FILLER * 30}</footer>",
        f"<aside>{FILLER * 30}</aside>",
        f'<div id="app"></div><noscript>{FILLER}</noscript>',
        "<form><label>Name <input></label><button>Los</button></form>",
        "<title></title>",
    ],
    ids=range(6),
)
def test_no_main_content_is_null(shell, html):
    found = article(shell, html)
    assert [found[part] for part in ("text", "markdown", "html", "author", "published")] == [None] * 5


LONG = [f"{n}. {text}" for n in range(10) for text in STORY]


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Frage</h1>" + "".join(f'<div class="comment"><p>{text}</p></div>' for text in LONG),
        f'<h1>T</h1><div class="content-sidebar-wrap">{paragraphs(LONG)}</div>',
        f"<main><h1>Karte</h1>{''.join(f'<p class=menu-item>{text}' for text in LONG)}</main>",
        f"<noscript>{paragraphs(LONG)}</noscript>",
        f"<div hidden>{paragraphs(LONG)}</div>",
        MENU + "<div>" + "".join(f"<a href=/><p>{text}</p></a>" for text in LONG),
        f"<table><tr><td><div>{MENU}</div><td>{paragraphs(LONG)}</table>",
        "<div>" * 500 + paragraphs(LONG),
        f"<h1><div>{paragraphs(LONG)}</div><p>\ufdd0",
    ],
    ids=[
        "forum",
        "wrapper",
        "restaurant",
        "noscript",
        "hidden",
        "listing",
        "layout table",
        "deep",
        "open h1",
    ],
)
def test_content_in_unusual_places(shell, html):
    found = article(shell, html)
    assert found["text"] == "\n".join(LONG)
    assert LONG[-1] in found["html"]


OTHERS = paragraphs(f"{n} {FILLER}" for n in range(4))
LINKS = "".join(f'<li><a href="/">{n} {FILLER}</a>' for n in range(2))


@pytest.mark.parametrize(
    "html",
    [
        f"<article><h1>T</h1>{paragraphs(LONG)}</article><div><h3>Mehr</h3>{OTHERS}</div>",
        f"<article><h1>T</h1>{paragraphs(LONG)}<h3>Mehr</h3><ul>{LINKS}</ul></article>",
        f"<h1>T</h1>{paragraphs(LONG[:9])}<div class=newsletter>{OTHERS}</div>{paragraphs(LONG[9:])}",
        f"<main><h1>T</h1>{paragraphs(LONG)}<div id=comments>{OTHERS * 20}</div></main>",
        f"{MENU}<div><h1>T</h1>{paragraphs(LONG)}</div><div><p>{FILLER}</p></div>",
    ],
    ids=["teasers", "links", "newsletter", "comments", "small print"],
)
def test_other_prose_on_a_plain_page_is_left_out(shell, html):
    assert article(shell, html)["text"] == "\n".join(LONG)


def test_code_and_tables_in_the_text_are_whole(shell):
    code, rows = "total += price\n" * 40, [f"{n}\t{n % 2}" for n in range(30)]
    table = "".join("<tr><td>" + row.replace("\t", "<td>") for row in rows)
    content = f'<div class="highlight"><pre>{code}</pre></div><table class="x">{table}</table>'
    text = article(shell, page(paragraphs(LONG[:5]) + content + paragraphs(LONG[5:])))["text"]
    assert text.splitlines() == [*LONG[:5], *code.splitlines(), *rows, *LONG[5:]]


def test_short_chapters_stay_after_a_long_one(shell):
    chapters = [[f"{size}.{n} {STORY[0]}" for n in range(size)] for size in (300, 30, 3)]
    html = "".join(f"<div><h2>Kapitel {len(texts)}</h2>{paragraphs(texts)}</div>" for texts in chapters)
    expected = [line for texts in chapters for line in (f"Kapitel {len(texts)}", *texts)]
    assert article(shell, f"<h1>Buch</h1><div>{html}</div>")["text"].splitlines() == expected


def test_a_table_around_the_page_is_no_table_in_markdown(shell):
    assert article(shell, f"<table><tr><td>{paragraphs(STORY)}")["markdown"] == "\n\n".join(STORY)


def test_a_shop_s_listing_is_content_though_it_has_no_prose(shell):
    items = [(f"Eichentisch Modell {n}", f"{n}49,00 € mit Versand") for n in range(1, 31)]
    cards = "".join(f'<div class="k"><h3><a href="/">{a}</a></h3><p>{b}</p></div>' for a, b in items)
    found = article(shell, f"<div>{MENU}</div><main><h1>Tische</h1><div>{cards}</div></main>")
    assert found["text"].splitlines() == [line for item in items for line in item]


def test_a_section_named_after_its_title_stays(shell):
    section = f'<section id="cookies"><h2>Cookies<a href="#cookies"></a></h2><p>{FILLER}</p></section>'
    assert FILLER.strip() in article(shell, page(paragraphs(STORY) + section))["text"]


def test_an_answer_that_its_heading_unfolds_is_content(shell):
    content = f"{paragraphs(STORY[:2])}<h3>Wer war dagegen?</h3><div hidden><p>{STORY[2]}</p></div>"
    assert article(shell, page(content))["text"].splitlines() == [*STORY[:2], "Wer war dagegen?", STORY[2]]


def test_a_listing_that_a_script_would_reveal_is_content(shell):
    links = "".join(f'<p><a href="/">{text}</a>' for text in LONG)
    assert article(shell, f"{MENU}<div hidden>{links}</div>")["text"] == "\n".join(LONG)


def test_a_post_s_classes_may_name_its_author(shell):
    posts = "".join(f'<div class="hentry author-eva"><p>{text}</p></div>' for text in LONG[3:])
    assert article(shell, f"<h1>Blog</h1>{paragraphs(STORY)}{posts}")["text"] == "\n".join(STORY + LONG[3:])


@pytest.mark.parametrize(("kind", "count"), [("DiscussionForumPosting", 30), ("BlogPosting", 10)])
def test_replies_are_content_on_a_page_that_says_it_is_a_forum(shell, kind, count):
    replies = "".join(f'<div class="comment"><p>{text}</p></div>' for text in LONG[10:])
    html = f"{script({'@type': kind})}<h1>Frage</h1><div>{paragraphs(LONG[:10])}</div>{replies}"
    assert article(shell, html)["text"] == "\n".join(LONG[:count])


def script(*entities):
    return f'<script type="application/ld+json">{json.dumps({"@graph": entities})}</script>'


META = """<title>Tab | Blatt</title><meta property="og:title" content="Brücke – und nun? | Blatt">
  <meta property="og:site_name" content="Blatt"><meta name="author" content="Eva">
  <meta property="article:published_time" content="2024-02-02">"""
NEWS = {
    "@type": "NewsArticle",
    "headline": "Brücke &amp; Fähre",
    "author": [{"@id": "#a"}, "山田"],
    "datePublished": "2024-01-01T08:00:00+01:00",
}
TEASER = '<div><h3><a href="/b">B</a></h3><a rel="author">Bo</a><time datetime="2020-01-01"></time></div>'


@pytest.mark.parametrize(
    ("head", "content", "expected"),
    [
        (
            META + script(NEWS, {"@type": "Person", "@id": "#a", "name": "Ann"}),
            "<h1>H</h1>",
            ["Brücke & Fähre", "Ann, 山田", "2024-01-01T08:00:00+01:00"],
        ),
        (
            META + '<script type="application/ld+json">{</script>',
            "",
            ["Brücke – und nun?", "Eva", "2024-02-02"],
        ),
        (
            script(NEWS, NEWS | {"headline": "H", "author": "Uwe", "datePublished": "2023-03-03"}),
            "<h1>H</h1>",
            ["H", "Uwe", "2023-03-03"],
        ),
        (
            "<title>H | Blatt</title>",
            f'<h1>H</h1><p><a rel="author">Eva</a> <time datetime="2024-03-03">heute</time></p>{TEASER}',
            ["H", "Eva", "2024-03-03"],
        ),
        (
            '<meta property="article:author" content="https://x.example/eva">'
            + script({"@type": "Review", "author": "Kunde", "datePublished": "2020-01-01"}),
            f'<p>{FILLER * 2}<time datetime="1990-10-03">1990</time></p>{TEASER}',
            [None, None, None],
        ),
    ],
    ids=["structured data", "meta tags", "several articles", "markup", "not stated"],
)
def test_title_author_and_date(shell, head, content, expected):
    found = article(shell, page(content + paragraphs(STORY), head))
    assert [found["title"], found["author"], found["published"]] == expected


def test_an_element_has_only_its_own_statements(shell):
    posts = "".join(f"<article><h2>Post {n}</h2><p>{text}</p></article>" for n, text in enumerate(STORY))
    found = article(shell, page(posts, META), each="css:article")
    assert [(post["title"], post["author"], post["text"]) for post in found] == [
        (f"Post {n}", None, text) for n, text in enumerate(STORY)
    ]


def test_an_unknown_part_is_a_config_error(shell):
    outcome = shell.run({"v": [".", {"article": "body"}]}, shell.write("in.html", "<p>"))
    assert outcome.status == 2
    assert "markdown" in outcome.err


def test_only_a_name_that_starts_with_footer_rules_out_most_of_a_page(shell):
    text = paragraphs(f"{n} {FILLER}" for n in range(9))
    assert article(shell, f'{MENU}<div id="page1-footer">{text}</div>')["text"].count(FILLER.strip()) == 9
    assert article(shell, f'{MENU}<div id="footer-inner">{text}</div>')["text"] is None
