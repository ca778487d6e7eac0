"""Many sheets in one run, and Excel 2003 XML."""

import sqlite3
from contextlib import closing

import pytest

from tests.readers.test_excel import workbook

SHEETS = {
    "Tea": [["Tea list"], ["Item", "Group", "Sold"], ["green", "Leaf", 5], ["black", None, "many"]],
    "Notes": [["Prices exclude VAT"]],
    "穀物": [["Sold", "Item", "Group"], [3, "rye", None]],
    "Old": [["Item", "Group", "Sold"], ["salt", "Stone", 1]],
}
IMPORTS = {"sheet": "$sheet", "item": "Item", "line": "$line", "index": "$index"}


def run(shell, imports=IMPORTS, rejects=None, **options):
    config = {"reader": {"type": "excel", **options}, "rejects": rejects, "imports": imports}
    return shell.run(config, workbook(SHEETS, hidden=["Old"]))


def values(outcome):
    return [tuple(record.values()) for record in outcome.data]


def test_every_visible_sheet_with_the_columns(shell):
    outcome = run(shell, sheet="*")
    assert values(outcome) == [("Tea", "green", 3, 0), ("Tea", "black", 4, 1), ("穀物", "rye", 2, 2)]
    assert "; 1 sheet without the columns; 1 hidden sheet passed over" in outcome.err


def test_a_list_of_sheets(shell):
    assert values(run(shell, sheet=["old", 2, "Old"])) == [("Old", "salt", 2, 0), ("穀物", "rye", 2, 1)]
    assert 'sheet "Notes": no header row has the column "Item"' in run(shell, sheet=["Tea", "Notes"]).err
    assert 'did you mean "Tea"' in run(shell, sheet=["Tee"]).err
    assert run(shell, sheet=[]).status == 2


def test_no_sheet_has_the_columns(shell):
    assert 'no header row has the column "Price"' in run(shell, {"x": "Price"}, sheet="*").err


def test_each_sheet_starts_afresh(shell):
    found = values(run(shell, {"group": "Group", "title": "$preamble"}, sheet="*", fill_down=["Group"]))
    assert found == [("Leaf", "Tea list"), ("Leaf", "Tea list"), (None, "")]


def test_a_bad_record_names_its_sheet(shell):
    assert values(run(shell, {"n": ["Sold", "int"]}, "bad.jsonl", sheet="*")) == [(5,), (3,)]
    [reject] = shell.lines("bad.jsonl")
    assert (reject["line"], reject["raw"]) == (4, "black\t\tmany")
    assert reject["message"].startswith('sheet "Tea": ')


def test_indexes_are_refused_where_sheets_order_their_columns_differently(shell):
    assert 'sheet "穀物": column 0 is "Sold" here' in run(shell, {"x": 0}, sheet=["Tea", 2], header=True).err


def test_a_workbook_behind_a_link(shell, serve):
    content = (shell.folder / workbook(SHEETS, hidden=["Old"])).read_bytes()
    site = serve({"/": "<a href=list.xlsx>List</a>", "/list.xlsx": content})
    reader = {"type": "excel", "sheet": "*"}
    items = {"follow": "css:a::attr(href)", "reader": reader, "imports": {"sheet": "$sheet", "item": "Item"}}
    page = shell.run({"start": f"{site.url}/", "imports": {"items": items}}).data
    assert page["items"][1:] == [{"sheet": "Tea", "item": "black"}, {"sheet": "穀物", "item": "rye"}]


XML = """<?xml version="1.0" encoding="{encoding}"?>
<?mso-application progid="Excel.Sheet"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
 xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Styles>
<Style ss:ID="zip"><NumberFormat ss:Format="00000"/></Style><Style ss:ID="bold" ss:Parent="zip"/>
<Style ss:ID="hours"><NumberFormat ss:Format="[h]:mm"/></Style>
</Styles>
<Worksheet ss:Name="Hidden"><Table><Row><Cell><Data ss:Type="String">Größe</Data></Cell></Row></Table>
<WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions></Worksheet>
<Worksheet ss:Name="Export"><Table>
<Row ss:Index="3"><Cell><Data ss:Type="String">Art</Data></Cell>
<Cell ss:Index="3"><Data ss:Type="String">Größe</Data></Cell></Row>
{rows}
</Table></Worksheet></Workbook>"""


def xml(shell, rows, imports=None, encoding="UTF-8", **options):
    file = shell.write("in.xls", XML.format(rows=rows, encoding=encoding).encode(encoding))
    return shell.run({"reader": {"type": "excel", **options}, "imports": imports or {"v": "Größe"}}, file)


def row(kind, text, attributes=""):
    return f'<Row><Cell ss:Index="3" {attributes}><Data ss:Type="{kind}">{text}</Data></Cell></Row>'


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (("Number", "0.30000000000000004"), 0.3),
        (("Number", "12345678901234567891"), 12345678901234567891),
        (("Number", "420", 'ss:StyleID="bold"'), "00420"),
        (("Boolean", "0"), False),
        (("DateTime", "2025-03-04T00:00:00.000"), "2025-03-04"),
        (("DateTime", "2025-03-04T09:30:00.000"), "2025-03-04T09:30:00"),
        (("DateTime", "1899-12-31T09:30:00.000"), "09:30:00"),
        (("DateTime", "1900-01-01T12:00:00.000", 'ss:StyleID="hours"'), "36:00:00"),
        (("String", "<B>a</B> &amp;&#10;b"), "a &\nb"),
    ],
)
def test_the_values_of_an_xml_workbook(shell, cell, expected):
    assert xml(shell, row(*cell)).data == [{"v": expected}]


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "windows-1252"])
def test_the_layout_of_an_xml_workbook(shell, encoding):
    rows = f"""<Row><Cell ss:MergeAcross="2"><Data ss:Type="String">Tee</Data></Cell></Row>
    <Row><Cell ss:MergeDown="1" ss:MergeAcross="1" ss:HRef="https://a.example/">
    <Data ss:Type="String">grün</Data>
    <Comment><Data>new</Data></Comment></Cell><Cell><Data ss:Type="Number">4</Data></Cell></Row>
    {row("Number", 9)}<Row ss:Span="1"/>{row("Number", 0, 'ss:Formula="=SUM(R[-4]C:R[-1]C)"')}"""
    imports = {"s": "$section", "a": "Art", "url": ["Art", {"attr": "href"}], "n": "Größe", "line": "$line"}
    assert values(xml(shell, rows, imports, encoding, banners="section", totals="skip")) == [
        ("Tee", "grün", "https://a.example/", 4, 5),
        ("Tee", "grün", "https://a.example/", 9, 6),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (row("Error", "#N/A"), "line 4, record 0, field v, value '#N/A': the cell holds an error"),
        (row("Number", "1,5"), 'has the type Number, and holds "1,5"'),
        ('<Row><Cell ss:Index="3" ss:Formula="=1+1"/></Row>', "saved without its result"),
        ("<Row>", "the workbook is damaged"),
        ('<Row ss:Index="2"/>', "the Index 2 goes back"),
        (
            '<Row ss:Index="900000"><Cell ss:Index="9000"><Data ss:Type="Number">1</Data></Cell></Row>',
            "stray cells",
        ),
    ],
)
def test_faults_of_an_xml_workbook(shell, rows, message):
    assert message in xml(shell, rows).err


def test_a_sheet_with_a_renamed_column_keeps_its_rows(shell):
    def night(mode, **sheets):
        writer = {"type": "sql", "url": "sqlite:///o.db", "table": "t", "key": ["item"], "mode": mode}
        imports = {"item": "Item", "group": "Group", "sold": ["Sold", "int"]}
        config = {"reader": {"type": "excel", "sheet": "*"}, "writer": writer, "imports": imports}
        return shell.run(config, workbook({"Index": [["Item", "Page"]], "Old": SHEETS["Old"], **sheets}))

    renamed = [["Item", "Group", "Verkauft"], ["rye", "Grain", 3]]
    assert night("sync", Korn=SHEETS["穀物"]).status == 0
    outcome = night("sync", Korn=renamed)
    assert 'sheet "Korn" was passed over, since no header row has the column "Sold"' in outcome.err
    assert "0 removed; nothing was removed" in outcome.err and '"Index"' not in outcome.err
    assert night("replace", Korn=renamed).status == 1
    assert "1 unchanged, 1 removed" in night("sync").err


@pytest.mark.parametrize("kind", ["excel", "csv", "table"])
def test_a_cell_that_the_database_refuses_is_named(shell, kind):
    rows = [["Item", "Q1", "Q2"], ["tea", 1, -2], ["rye", -3, 4]]
    with closing(sqlite3.connect(shell.folder / "o.db")) as database:
        database.execute("CREATE TABLE config (item TEXT, sold INTEGER CHECK (sold > 0))")
    reader, sheet = {"type": kind, "unpivot": "^Q"}, ""
    if kind == "excel":
        reader["sheet"], sheet = "*", 'sheet "B", '
        name = workbook({"A": [rows[0], ["oat", 5, 6]], "B": rows})
    elif kind == "csv":
        name = shell.write("in.csv", "\n".join(",".join(map(str, row)) for row in rows))
    else:
        cells = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
        name = shell.write("in.html", f"<table>{cells}</table>")
    config = {"reader": reader, "rejects": "bad.jsonl", "imports": {"item": "Item", "sold": ["$cell", "int"]}}
    assert shell.run(config, name, "-o", "o.db").status == 3
    places = [reject["message"].split(": ")[0] for reject in shell.lines("bad.jsonl")]
    assert places == [f'{sheet}column "Q2"', f'{sheet}column "Q1"']
