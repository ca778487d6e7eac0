import sqlite3
from contextlib import closing
from datetime import date, datetime, time, timedelta
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

FILES = Path(__file__).parents[1] / "files"
FORMATS = {date: "dd.mm.yyyy", datetime: "yyyy-mm-dd hh:mm", time: "hh:mm", timedelta: "[h]:mm"}


def workbook(sheets, merged=(), hidden=()):
    with xlsxwriter.Workbook("in.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for area in merged:
                sheet.merge_range(area, "")
            for number, row in enumerate(rows):
                for column, cell in enumerate(row):
                    style = book.add_format({"num_format": FORMATS.get(type(cell), "General")})
                    if cell == "#DIV/0!":
                        sheet.write_formula(number, column, "=1/0", None, cell)
                    elif cell is not None:
                        sheet.write(number, column, cell, style)
            if name in hidden:
                sheet.hide()
    return "in.xlsx"


def run(shell, file, paths, **options):
    imports = {f"f{number}": path for number, path in enumerate(paths)}
    return shell.run({"reader": {"type": "excel", **options}, "imports": imports}, file)


def rows(*arguments, **options):
    return [list(record.values()) for record in run(*arguments, **options).data]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_dates_ids_and_a_title(shell, suffix):
    workbook({"Stock": [["Stock list"], [], ["ID", "Added", "Price"], [10042, date(2025, 3, 4), 19.99]]})
    file = "in.xlsx" if suffix == "xlsx" else FILES / f"stock.{suffix}"
    imports = {"id": "id", "added": "added", "month": ["added", {"format_date": "%b"}], "price": "price"}
    shell.run({**imports, "line": "$line", "title": "$preamble"}, file, "-o", "out.csv")
    assert shell.read("out.csv").splitlines()[1] == "10042,2025-03-04,Mar,19.99,4,Stock list"


def test_values(shell):
    cells = ["00420", 0.1 + 0.2, 1e-7, 4006381333931, False, time(9, 30), timedelta(hours=36), None, "x"]
    file = workbook({"S": [cells]})
    assert rows(shell, file, range(8)) == [
        ["00420", 0.3, 1e-7, 4006381333931, False, "09:30:00", "36:00:00", None]
    ]


def test_midnight_is_a_time_among_times(shell):
    file = workbook({"S": [["at"], [datetime(2025, 3, 4)], [datetime(2025, 3, 4, 9, 30)]]})
    assert rows(shell, file, ["at"]) == [["2025-03-04T00:00:00"], ["2025-03-04T09:30:00"]]


def test_untyped_cells_reach_a_database(shell):
    shell.run(
        {"id": "id", "day": "day"}, workbook({"S": [["id", "day"], [7, date(2025, 3, 4)]]}), "-o", "o.db"
    )
    with closing(sqlite3.connect("o.db")) as database:
        assert [tuple(map(str, row)) for row in database.execute("select * from config")] == [
            ("7", "2025-03-04")
        ]


def test_merged_cells_and_header_rows(shell):
    head = [["Report"], ["Region", "Sold"], [None, 2024, 2025]]
    file = workbook({"S": [*head, ["North", 1, 2], [None, 3, 4]]}, merged=["A2:A3", "B2:C2", "A4:A5"])
    assert rows(shell, file, ["Region", "Sold 2025"]) == [["North", 2], ["North", 4]]
    assert rows(shell, file, ["Region"]) == [["North"], ["North"]]
    assert rows(shell, file, [{"column": "2024"}]) == [[1], [3]]


def test_indexes_count_from_column_a_and_blank_rows_are_passed_over(shell):
    file = workbook(
        {"S": [[], [None, "Title"], [None, "a", "b"], [None, 1, 2], [" "], [None, "a", "b"], [None, 0, 0]]}
    )
    assert rows(shell, file, [1], header=True) == rows(shell, file, ["a"]) == [[1], [0]]


def test_choosing_a_sheet(shell):
    sheets = {"Notes": [["text"]], "Old": [["n"], [0]], "Jan": [["n"], [1]], "Feb": [["n"], [2]]}
    file = workbook(sheets, hidden=["Old"])
    assert '2 sheets have these columns ("Jan", "Feb")' in run(shell, file, ["n"]).err
    assert rows(shell, file, ["n"], sheet="feb") == rows(shell, file, ["n"], sheet=3) == [[2]]
    assert 'did you mean "Jan"' in run(shell, file, ["n"], sheet="Jann").err


def test_an_error_cell_is_a_bad_record(shell):
    file = workbook({"S": [["n", "unread"], [1, "#DIV/0!"], ["#DIV/0!", 1]]})
    assert shell.run({"rejects": "bad.jsonl", "imports": {"n": "n"}}, file).data == [{"n": 1}]
    assert [(r["line"], r["value"], r["raw"]) for r in shell.lines("bad.jsonl")] == [
        (3, "#DIV/0!", "#DIV/0!\t1")
    ]
    assert rows(shell, file, [["n", {"null_if": "#DIV/0!"}, "int"]], keep_errors=True) == [[1], [None]]


def test_files_that_are_no_workbooks(shell):
    whole = Path(workbook({"S": [["n"], [1]]})).read_bytes()
    assert "damaged" in run(shell, shell.write("cut.xlsx", whole[:900]), ["n"]).err
    assert '"table" or "csv"' in run(shell, shell.write("page.xls", "<table>"), ["n"]).err


def test_a_formula_without_a_saved_result_is_no_empty_cell(shell):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("R&D")
    for row in (["n", "twice"], [1, "=A2*2"], [None, "=SUM(B2:B2)"]):
        sheet.append(row)
    book.save("in.xlsx")
    shell.run({"rejects": "bad.jsonl", "imports": {"t": "twice"}}, "in.xlsx")
    assert [(r["line"], r["code"]) for r in shell.lines("bad.jsonl")] == [
        (2, "cell_error"),
        (3, "cell_error"),
    ]
    assert rows(shell, "in.xlsx", ["n"], skip_footer=1) == [[1]]
    assert rows(shell, "in.xlsx", ["n", "twice"], keep_errors=True)[0] == [1, None]


def test_a_placeholder_result_is_no_zero(shell):
    assert "saved without its result" in run(shell, workbook({"S": [["n"], ["=2*3"]]}), ["n"]).err
    beside_a_saved_result = workbook({"S": [["n", "m"], ["=2*3", "#DIV/0!"]]})
    assert "saved without its result" in run(shell, beside_a_saved_result, ["n"]).err


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff\n<html><table><tr><th>Item<th>n<tr><td><b>tea</b><td>4<tr><td>Total<td>4</table>",
        "\ufeff<table><tr><th>Item<th>n<tr><td>tea<td>4</table>".encode("utf-16-le"),
        "Item\tn\r\ntea\t4\r\nTotal\t4\r\n",
        "\ufeffItem\tn\r\ntea\t4\r\n".encode("utf-16-le"),
        '"Item","n"\n"tea","4"\n',
    ],
)
def test_text_that_was_saved_as_xls(shell, content):
    assert rows(shell, shell.write("in.xls", content), ["Item", ["n", "int"]], totals="skip") == [["tea", 4]]


@pytest.mark.parametrize("date_1904", [False, True])
@pytest.mark.parametrize("code", [20, "hh:mm:ss", '[$-F400]h:mm "Uhr und"'])
def test_a_time_of_a_day_or_more(shell, code, date_1904):
    with xlsxwriter.Workbook("in.xlsx", {"date_1904": date_1904}) as book:
        book.add_worksheet().write_column(0, 0, [0.5, 1, 1.25, 2], book.add_format({"num_format": code}))
    assert rows(shell, "in.xlsx", [0]) == [["12:00:00"], ["24:00:00"], ["30:00:00"], ["48:00:00"]]


def test_a_duration_keeps_its_milliseconds(shell):
    file = workbook({"S": [[timedelta(hours=25, seconds=3, milliseconds=45)]]})
    assert rows(shell, file, [0]) == [["25:00:03.045"]]


@pytest.mark.parametrize("mode", ["manual", "auto_except_tables"])
def test_a_placeholder_result_in_other_modes_of_calculation(shell, mode):
    with xlsxwriter.Workbook("in.xlsx") as book:
        book.set_calc_mode(mode)
        book.add_worksheet().write_column(0, 0, ["n", "=2*3"])
    assert "saved without its result" in run(shell, "in.xlsx", ["n"]).err
