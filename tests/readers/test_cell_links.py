"""`attr` on a workbook's cell gives its link, in every format."""

import struct

import olefile
import pytest
import xlsxwriter

from tests.readers.test_workbook_formats import FILES, KINDS, archive, members_of, xlsb

URL = "https://a.example/?q=1&r=ü"


def links(shell, file, column=0, **options):
    return shell.run(
        {"reader": {"type": "excel", **options}, "imports": {"url": [column, "attrib_href"]}}, file
    )


def urls(*arguments, **options):
    return [record["url"] for record in links(*arguments, **options).data]


def test_xlsx(shell):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["Link", "", "", "plain"])
        sheet.write_url("A2", f"{URL}#part", string="View")
        sheet.write_url("A3", "internal:Sheet1!A1", string="Top")
        sheet.write_formula("A5", f'=HYPERLINK("{URL}", "View")', None, "View")
        sheet.merge_range("A6:A7", "")
        sheet.write_url("A6", "mailto:a@a.example")
        sheet.write("B7", "beside the merged cell")
    assert urls(shell, "in.xlsx", "Link") == [
        f"{URL}#part",
        "#Sheet1!A1",
        None,
        URL,
        *["mailto:a@a.example"] * 2,
    ]
    assert shell.run({"text": "Link"}, "in.xlsx").data[0] == {"text": "View"}


@pytest.mark.parametrize(
    "formula", ['=HYPERLINK("https://a.example/"&B1)', '=IF(B1,HYPERLINK("a"),HYPERLINK("b"))']
)
def test_a_computed_link_is_a_bad_record(shell, formula):
    with xlsxwriter.Workbook("in.xlsx") as book:
        book.add_worksheet().write_formula("A1", formula, None, "View")
    assert "the cell's link is computed by a formula" in links(shell, "in.xlsx").err


def test_ods(shell):
    members = members_of(FILES / "stock.ods")
    link = b'<text:p><text:a xlink:href="https://a.example/">10042</text:a></text:p>'
    members["content.xml"] = members["content.xml"].replace(b"<text:p>10042</text:p>", link)
    assert urls(shell, archive("in.ods", members), "ID") == ["https://a.example/"]


def counted(text, *, with_null=False):
    text += "\0" * with_null
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def test_xlsb(shell):
    members = members_of(xlsb({(0, 0): 1, (1, 0): 2}))
    link = struct.pack("<4I", 1, 1, 0, 0) + counted("rId7") + counted("top") + counted("") * 2
    members["xl/worksheets/sheet1.bin"] += bytes([494 & 127 | 128, 494 >> 7, len(link)]) + link
    members["xl/worksheets/_rels/sheet1.bin.rels"] = (
        f'<Relationships><Relationship Id="rId7" Type="{KINDS}/hyperlink" Target="https://a.example/A"/>'
        "</Relationships>"
    )
    assert urls(shell, archive("in.xlsb", members)) == [None, "https://a.example/A#top"]


@pytest.mark.parametrize(
    ("moniker", "expected"),
    [
        (
            b"\xe0\xc9\xea\x79" + bytes(12) + struct.pack("<I", 18) + "http://a\0".encode("utf-16-le"),
            "http://a#top",
        ),
        (b"\3\3" + bytes(14) + struct.pack("<HI", 1, 6) + b"a.pdf\0" + bytes(28), "..\\a.pdf#top"),
    ],
)
def test_xls(shell, moniker, expected):
    link = struct.pack("<4H20xI", 3, 3, 0, 0, 1 | 8 | 16) + counted("View", with_null=True) + moniker
    link += counted("top", with_null=True)
    file = shell.write("in.xls", (FILES / "stock.xls").read_bytes())
    with olefile.OleFileIO(file, write_mode=True) as container:
        book = container.openstream("Workbook").read()
        end = book.rindex(b"\n\0\0\0")
        # A stream keeps its size, so the link takes the place of the settings at the sheet's end.
        starts, position = [], 0
        while position < end:
            starts.append(position)
            position += 4 + struct.unpack_from("<H", book, position + 2)[0]
        start = (
            max(start for start in starts if end - start >= len(link) + 4) if len(book) < end + 200 else end
        )
        record = struct.pack("<HH", 440, len(link)) + link + b"\n\0\0\0"
        container.write_stream("Workbook", (book[:start] + record).ljust(len(book), b"\0"))
    assert urls(shell, file, "ID") == [expected]


def test_a_web_page_that_is_named_xls(shell):
    file = shell.write(
        "in.xls", "<table><tr><th>Link<tr><td><a href=https://a.example/>View</a><tr><td>plain</table>"
    )
    assert urls(shell, file, "Link") == ["https://a.example/", None]
