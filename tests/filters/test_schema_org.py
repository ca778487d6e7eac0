import json

import pytest


def run(shell, html, *chain):
    config = {
        "reader": {"type": "html", "base_url": "https://shop.example/p/"},
        "imports": {"v": list(chain)},
    }
    return shell.run(config, shell.write("in.html", html))


def script(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


DESK = {
    "@type": "Product",
    "name": "Tisch & Stuhl",
    "color": ["rot", "青"],
    "image": "https://shop.example/a.jpg?w=1&copy=2",
    "offers": {"@type": "Offer", "price": "1200.50", "validFrom": "2024-01-02"},
}
JSON_LD = script(
    DESK
    | {"@context": "https://schema.org", "@type": ["schema:Product"], "name": {"@value": "Tisch &amp; Stuhl"}}
    | {"offers": [DESK["offers"]]}
)
MICRODATA = """<div itemscope itemtype="http://schema.org/Product" itemref="more"><h1 itemprop="name">Tisch
  &amp; Stuhl</h1><i itemprop="color">rot</i><i itemprop="color">青</i>
  <p itemprop="offers" itemscope itemtype="https://schema.org/Offer">
  <b itemprop="price" content="1200.50">1.200,50</b>
  <time itemprop="validFrom" datetime="2024-01-02">heute</time></p></div>
  <img id="more" itemprop="image" src="/a.jpg?w=1&amp;copy=2">"""
RDFA = """<div vocab="https://schema.org/" prefix="s: http://schema.org/" typeof="s:Product">
  <h1 property="name">Tisch
  &amp; Stuhl</h1><i property="schema:color">rot</i><i property="s:color">青</i>
  <img property="image" src="/a.jpg?w=1&amp;copy=2">
  <p property="offers" typeof="Offer"><meta property="price" content="1200.50">
  <time property="validFrom" datetime="2024-01-02">heute</time></p></div>"""


@pytest.mark.parametrize("html", [JSON_LD, MICRODATA, RDFA], ids=["json-ld", "microdata", "rdfa"])
def test_three_syntaxes_give_one_shape(shell, html):
    assert run(shell, html, ".", "schema_org").data == {"v": [DESK]}


def test_rdfa_names_links_and_inner_items_with_rel(shell):
    html = """<div vocab="https://schema.org/" typeof="Product">
      <a rel="schema:url nofollow" property="name" href="desk">Desk</a><a rel="tag" href="oak">Oak</a>
      <ul rel="offers"><li typeof="Offer"><b property="price">5</b>
      <li typeof="Offer"><b property="price">7</b></ul>"""
    offers = [{"@type": "Offer", "price": "5"}, {"@type": "Offer", "price": "7"}]
    desk = {"@type": "Product", "name": "Desk", "url": "https://shop.example/p/desk", "offers": offers}
    assert run(shell, html, ".", "schema_org").data == {"v": [desk]}


def test_each_card_reads_its_own_item(shell):
    card = '<li itemprop="item" itemscope itemtype="https://schema.org/Book"><b itemprop="name">{}</b></li>'
    html = f"<ul itemscope>{card.format('A &amp;amp; B')}{card.format('C')}</ul>"
    config = {
        "each": "css:li",
        "imports": {"name": [".", {"schema_org": {"type": "Book", "path": "name"}}, "one"]},
    }
    assert shell.run(config, shell.write("in.html", html)).data == [{"name": "A &amp; B"}, {"name": "C"}]


def test_a_pages_main_entity_is_found(shell):
    inner = MICRODATA.replace("<div ", '<div itemprop="mainEntity" ')
    html = f'<html itemscope itemtype="https://schema.org/WebPage">{inner}'
    assert run(shell, html, ".", {"schema_org": "Product"}).data == {"v": [DESK]}


def test_links_by_id_are_followed_once(shell):
    post = {"@type": "Article", "@id": "#a", "author": {"@id": "#p"}}
    person = {"@type": "Person", "@id": "#p", "name": "Ann", "subjectOf": {"@id": "#a"}}
    outcome = run(
        shell, script({"@graph": [post, person]}), ".", {"schema_org": {"type": "Article", "path": "author"}}
    )
    assert outcome.data == {"v": [person]}


def test_a_malformed_block_is_refused_unless_skipped(shell):
    html = '<script type="application/ld+json">{"a": </script>' + RDFA
    assert "JSON-LD block 1" in run(shell, html, ".", "schema_org").err
    assert run(shell, html, ".", {"schema_org": {"skip_malformed": True}}).data == {"v": [DESK]}


def test_itemrefs_that_circle_or_multiply_are_refused(shell):
    item = '<p id="{}" itemprop="a b" itemscope itemref="{}"></p>'
    assert "circular itemref" in run(shell, item.format(1, 2) + item.format(2, 1), ".", "schema_org").err
    doubling = "".join(item.format(n, n + 1) for n in range(40))
    assert "expands to more than" in run(shell, doubling, ".", "schema_org").err
