"""Names mean the same in XPath, XQuery and CSS."""

import pytest

import scrapeflow

PAGE = """<title>Shop</title><svg viewBox="0 0 9 9"><title>Cart</title><linearGradient id="g"/></svg>
<p onclick="go()" class="viewBox">Tea</p>"""


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("//title", ["Shop"]),
        ("css:title", ["Shop"]),
        ("xquery://title ! string()", ["Shop"]),
        ("//svg//title", ["Cart"]),
        ("*[1]/title", ["Cart"]),
        ("css:[viewBox^='0 0'] > title", ["Cart"]),
        ("css:linearGradient:empty::attr(id)", ["g"]),
        ("css:p.viewBox[onClick]", ["Tea"]),
    ],
)
def test_names_in_html(path, expected):
    assert scrapeflow.parse(PAGE, "html").extract_values(path) == expected


@pytest.mark.parametrize("name", ["नाम", "ชื่อ", "名前", "import", "for", "default"])
@pytest.mark.parametrize("path", ["{}", "self::*[{} and true()]/*", "xquery:{}[1]"])
def test_any_xml_name_works(name, path):
    assert scrapeflow.parse(f"<r><{name}>1</{name}></r>", "xml").extract_values(path.format(name)) == ["1"]


def test_an_element_named_like_a_keyword_may_begin_a_test():
    document = scrapeflow.parse('<r xmlns="urn:x"><import/><b/></r>', "xml")
    assert document.extract_value("import and b") is True
