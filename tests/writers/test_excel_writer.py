"""Workbooks are made and read back by other libraries than ours."""

import zipfile
from datetime import date, datetime

import openpyxl
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

ITEMS = {"sku": "sku", "price": ["price", "decimal"]}


def load(shell, imports=ITEMS, text="sku;price\n007;2,50\n", config=None, **options):
    config = {"imports": imports, "writer": {"type": "excel", **options}, **(config or {})}
    return shell.run(config, shell.write("in.csv", text), "-o", "out.xlsx")


def rows(sheet=None):
    book = openpyxl.load_workbook("out.xlsx")
    return [list(row) for row in (book[sheet] if sheet else book.worksheets[0]).iter_rows(values_only=True)]


def by_calamine():
    return CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()


def parts():
    with zipfile.ZipFile("out.xlsx") as book:
        return {name: book.read(name) for name in book.namelist()}


def refused(shell, message, *arguments, **options):
    before = (shell.folder / "out.xlsx").read_bytes()
    outcome = load(shell, *arguments, **options)
    assert (outcome.status, message in outcome.err) == (1, True), outcome.err
    assert (shell.folder / "out.xlsx").read_bytes() == before
    assert not list(shell.folder.glob(".*"))


@pytest.mark.parametrize(
    ("chain", "text", "value"),
    [
        (["int"], "-7", -7),
        (["int"], "", None),
        (["decimal"], "18.40", 18.4),
        (["float"], "0.30000000000000004", 0.30000000000000004),
        (["bool"], "no", False),
        (["date"], "2025-03-04", datetime(2025, 3, 4)),
        (["datetime"], "2025-03-04 23:59:59", datetime(2025, 3, 4, 23, 59, 59)),
        ([{"split": "|"}], "a|b", "a\nb"),
        (["int"], "89441000301234567891", "89441000301234567891"),
        (["decimal"], "99999999999999.99", "99999999999999.99"),
        (["date"], "1900-02-28", "1900-02-28"),
        (["datetime"], "2025-03-04 10:00+01:00", "2025-03-04T10:00:00+01:00"),
    ],
)
def test_cells_are_typed_unless_that_would_change_them(shell, chain, text, value):
    outcome = load(shell, {"id": "id", "v": ["v", *chain]}, f"id;v\n1;{text}\n")
    assert rows() == [["id", "v"], ["1", value]]
    assert type(rows()[1][1]) is type(value)
    assert ("exact as text" in outcome.err) == (text[:4] in ("8944", "9999", "1900") or "+" in text)


def test_text_stays_text(shell):
    texts = [
        "=1+1",
        "+1",
        "@A1",
        "00420",
        "1e5",
        "TRUE",
        "#N/A",
        " a ",
        "<b>&amp;",
        "a\r\nb\t",
        "_x0041_",
        "\1\x0b",
        "😀",
    ]
    load(shell, {f"={n}": {"value": text} for n, text in enumerate(texts)} | {"sku": "sku"})
    assert by_calamine()[1] == [*texts, "007"]
    assert {cell.data_type for row in openpyxl.load_workbook("out.xlsx").active for cell in row} == {"s"}


def test_nested_blocks_are_columns(shell):
    load(shell, {"item": {"imports": ITEMS}})
    assert rows() == [["item_sku", "item_price"], ["007", 2.5]]


def test_appending_keeps_one_header_and_one_set_of_styles(shell):
    load(shell)
    styles = parts()["xl/styles.xml"]
    load(shell, dict(reversed(ITEMS.items())))
    assert rows() == [["sku", "price"], ["007", 2.5], ["007", 2.5]]
    assert parts()["xl/styles.xml"] == styles
    assert openpyxl.load_workbook("out.xlsx", read_only=True).active.max_row == 3


def users_workbook(**table):
    with xlsxwriter.Workbook("out.xlsx") as book:
        summary, data = book.add_worksheet("Summary"), book.add_worksheet("Data")
        summary.write_formula("A1", "=SUM(Data!D:D)")
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Data!$D$4:$D$9"})
        summary.insert_chart("C1", chart)
        data.write("A1", "Prices")
        columns = [{"header": name} for name in ("note", "SKU ", "Price")]
        data.add_table(
            "B3:D5" if table else "B3:D4", {"columns": columns, "data": [["mine", "a", 1]], **table}
        )
        data.write_comment("B4", "checked")
        for row in range(5, 9):
            data.write_blank(row, 3, None, book.add_format({"bg_color": "yellow"}))


def test_appending_keeps_all_that_the_user_has(shell):
    users_workbook()
    before = parts()
    assert load(shell, text="sku;price\nb;2\nc;3\n", sheet="data").status == 0
    assert rows("Data")[2:6] == [
        [None, "note", "SKU ", "Price"],
        [None, "mine", "a", 1],
        [None, None, "b", 2],
        [None, None, "c", 3],
    ]
    after = parts()
    changed = {"xl/workbook.xml", "xl/styles.xml", "xl/worksheets/sheet2.xml", "xl/tables/table1.xml"}
    assert after.keys() == before.keys()
    assert {name for name in before if before[name] != after[name]} <= changed
    sheet = openpyxl.load_workbook("out.xlsx")["Data"]
    assert (sheet.tables["Table1"].ref, sheet["B4"].comment.text) == ("B3:D6", "checked")
    assert sheet["D9"].fill.fgColor.rgb == "FFFFFF00"


def test_a_named_sheet_is_added_and_replaced_alone(shell):
    users_workbook()
    for mode, count in (("append", 2), ("append", 3), ("replace", 2)):
        assert load(shell, sheet="New & old", mode=mode).status == 0
        assert (len(rows("New & old")), rows("Summary")) == (count, [["=SUM(Data!D:D)"]])
    load(shell, mode="replace")
    assert openpyxl.load_workbook("out.xlsx").sheetnames == ["Records"]


def test_what_would_spoil_a_workbook_is_refused(shell):
    users_workbook(total_row=True)
    refused(shell, 'the sheet "Summary" has no column "sku"')
    refused(shell, 'no column "new"', {**ITEMS, "new": "sku"}, sheet="Data")
    refused(shell, "total row", sheet="Data")
    refused(shell, "would lose its formulas", sheet="Summary", mode="replace")
    shell.write("out.xlsx", "my notes")
    refused(shell, "not an .xlsx workbook")


def test_dates_follow_the_workbook_s_calendar(shell):
    with xlsxwriter.Workbook("out.xlsx", {"date_1904": True}) as book:
        book.add_worksheet()
    load(shell, {"day": ["day", "date"]}, "day\n2025-03-04\n")
    assert by_calamine() == [
        ["day"],
        [date(2025, 3, 4)],
    ]


def test_a_workbook_saved_by_openpyxl_takes_rows(shell):
    load(shell)
    book = openpyxl.load_workbook("out.xlsx")
    book.active["C1"], book.active["C2"], book.active.auto_filter.ref = "twice", "=B2*2", "A1:C2"
    book.save("out.xlsx")
    load(shell)
    assert rows() == [["sku", "price", "twice"], ["007", 2.5, "=B2*2"], ["007", 2.5, None]]
    assert openpyxl.load_workbook("out.xlsx").active.auto_filter.ref == "A1:C3"


def test_the_format_s_limits_are_errors(shell):
    with xlsxwriter.Workbook("out.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, list(ITEMS))
        sheet.write(1_048_574, 0, "last but one")
    refused(shell, "line 2, field sku", text=f"sku;price\n{'😀' * 16_384};1\n")
    refused(shell, "at most 1,048,576 rows", text="sku;price\na;1\nb;2\n")
    refused(shell, "line 3", text="sku;price\na;1\nb;x\n")
    assert load(shell, text=f"sku;price\n{'x' * 32_767};1\n").status == 0
    assert load(shell, sheet="a/b").status == 2
    assert load(shell, sheet="history").status == load(shell, sheet="😀" * 16).status == 2
    config = {"writer": {"type": "excel", "file": "new.xlsm"}, "imports": ITEMS}
    assert "name it .xlsx" in shell.run(config, "in.csv").err


def test_a_huge_exponent_is_not_spelt_out(shell):
    shell.run({"v": "@"}, shell.write("in.jsonl", "1e999999999"), "-o", "out.xlsx")
    assert rows() == [["v"], ["1E+999999999"]]


@pytest.mark.parametrize(
    ("areas", "row", "left"),
    [
        ({"A2:A4": "old"}, 5, ["A2:A4"]),
        ({"D1:D9": "beside"}, 2, ["D1:D9"]),
        ({"A2:B2": ""}, 2, []),
        ({"A2:B3": "", "A9:B9": ""}, 2, ["A9:B9"]),
    ],
)
def test_no_new_row_is_hidden_in_a_merged_cell(shell, areas, row, left):
    with xlsxwriter.Workbook("out.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["sku", "price"])
        for area, text in areas.items():
            sheet.merge_range(area, text, book.add_format({"border": 1}))
    assert load(shell).status == 0
    assert rows()[row - 1][:2] == ["007", 2.5]
    assert list(map(str, openpyxl.load_workbook("out.xlsx").active.merged_cells.ranges)) == left
