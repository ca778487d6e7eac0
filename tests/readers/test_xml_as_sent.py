"""XML as servers and exporters really write it."""

import pytest

from scrapeflow.core.document import Document
from scrapeflow.core.media import reader_of

CONFIG = {"each": "//item", "imports": {"text": [".", "one"], "note": ["@note", "max_one"]}}


def read(shell, content):
    return shell.run(CONFIG, shell.write("in.xml", content))


@pytest.mark.parametrize(
    "doctype",
    [
        'SYSTEM "own.dtd"',
        'PUBLIC "-//Own//EN" "own.dtd"',
        '[<!ENTITY % all SYSTEM "own.dtd"> %all;]',
        '[<!ENTITY firm SYSTEM "own.dtd">]',
    ],
)
@pytest.mark.parametrize("item", ["<item>&firm;</item>", '<item note="&firm;"/>'])
def test_an_entity_from_a_file_is_refused(shell, doctype, item):
    shell.write("own.dtd", '<!ENTITY firm "PRIVATE">')
    outcome = read(shell, f"<!DOCTYPE list {doctype}><list>{item}</list>")
    assert outcome.status == 1
    assert "entit" in outcome.err.lower()
    assert "PRIVATE" not in outcome.out + outcome.err


@pytest.mark.parametrize("dtd", ["broken.dtd", "absent.dtd", "http://dtd.invalid/list.dtd"])
def test_a_document_that_only_names_a_dtd_reads(shell, dtd):
    shell.write("broken.dtd", "<!ELEMENT")
    document = f'<!DOCTYPE list SYSTEM "{dtd}"><list><item>caf&eacute;</item></list>'
    assert read(shell, document).data == [{"text": "café", "note": None}]


def test_html_entities_read_outside_cdata_and_yield_to_the_documents_own(shell):
    document = """<!DOCTYPE list [<!ENTITY copy "Copy">]>
    <list><item note="5&euro;">&laquo;&copy;&raquo; &amp;nbsp; &LT; <![CDATA[&nbsp;]]></item></list>"""
    assert read(shell, document).data == [{"text": "«Copy» &nbsp; < &nbsp;", "note": "5€"}]


def test_an_unknown_entity_among_html_ones_is_named(shell):
    assert "'nosuch'" in read(shell, "<list><item>&nbsp;&nosuch;</item></list>").err


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["in.xml", "download"])
def test_utf16_needs_no_byte_order_mark(shell, codec, name):
    document = '<?xml version="1.0" encoding="UTF-16"?><list><item>Łódź 東京</item></list>'
    assert shell.run(CONFIG, shell.write(name, document.encode(codec))).data[0]["text"] == "Łódź 東京"


@pytest.mark.parametrize(
    ("start", "reader"),
    [
        ("\n<!-- made by a script --><rss><item><![CDATA[<html>]]></item></rss>", "xml"),
        ('<?xml version="1.0"?><?xml-stylesheet href="a.xsl"?><feed/>', "xml"),
        ("<rdf:RDF/>", "xml"),
        ('<?xml version="1.0"?><offers/>', "xml"),
        ('<?xml version="1.0"?><!DOCTYPE html><html/>', "html"),
        ('<?xml version="1.0"?><!DOCTYPE html><title>Shop</title>', "html"),
        ('<?xml encoding="utf-8" ?><article>Shop</article>', "html"),
        ("<feed-item>Shop</feed-item>", "html"),
    ],
)
def test_what_is_sent_as_html_is_told_by_its_root(start, reader):
    assert reader_of(Document("page", start.encode(), headers={"content-type": "text/html"})) == reader
