from datetime import date

import pytest


def drafted(shell, name, content):
    draft = shell.command("learn", shell.write(name, content) if content is not None else name)
    assert draft.status == 0, draft.err
    return draft, shell.run(draft.data, name, "-o", "-").data


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "-20", ""], [1, -20, None]),
        (["7,25", "1.234,50"], [7.25, 1234.5]),
        (["£1,234.50", "£3"], [1234.5, 3]),
        (["04/07/2025", "23/07/2025"], ["2025-07-04", "2025-07-23"]),
        (["04/07/2025", "07/23/2025"], ["2025-04-07", "2025-07-23"]),
        (["3 May 2025", "4 June 2025"], ["2025-05-03", "2025-06-04"]),
        (["2025-01-31 10:00", "2025-02-01 11:30"], ["2025-01-31T10:00:00", "2025-02-01T11:30:00"]),
        (["yes", "No"], [True, False]),
    ],
)
def test_a_column_with_one_reading_is_typed(shell, cells, values):
    _, records = drafted(shell, "a.csv", "name;x\n" + "".join(f"a;{cell}\n" for cell in cells))
    assert [record["x"] for record in records] == values


@pytest.mark.parametrize(
    ("cells", "warning"),
    [
        (["1.234", "2.500"], "two readings"),
        (["04/07/2025", "05/07/2025"], "2 readings"),
        (["20250304", "20250305"], "a number or a date"),
        (["$5", "€5"], "several currencies"),
        (["00420", "10115"], ""),
        (["89441000301234567891", "1"], ""),
        (["+44 20 7946", "555 123 456"], ""),
        (["NO", "NO"], ""),
        (["5", "6", "NA"], "'NA' is no number"),
        (["5 kg", "7 g"], ""),
    ],
)
def test_any_other_column_stays_text(shell, cells, warning):
    draft, records = drafted(shell, "a.csv", "name;x\n" + "".join(f"a;{cell}\n" for cell in cells))
    assert [record["x"] for record in records] == cells
    assert warning in draft.err


def test_a_value_far_down_the_file_counts(shell):
    _, records = drafted(shell, "a.csv", "name;x\n" + "a;1\n" * 5000 + "a;1b\n")
    assert (records[0]["x"], records[-1]["x"]) == ("1", "1b")


@pytest.mark.parametrize(
    "text",
    [
        "item,qty\nBolt,4\nNut,5\n",
        "item\tqty\r\nBolt\t4\r\n\r\nNut\t5\r\n",
        '\ufeff"item";"qty"\n"Bolt";"4"\n"Nut";"5"',
        "Stock list\n\nitem|qty\nBolt|4\nNut|5\n",
        "Stock list;\n;\nitem;qty\nBolt;4\nNut;5\n",
        "sep=;\nitem;qty\nBolt;4\nNut;5\n",
        "item, qty\nBolt, 4\nNut, 5\n",
        "item;qty;\nBolt;4;\nNut;5;\n",
    ],
)
def test_the_header_is_found_however_the_file_was_saved(shell, text):
    assert drafted(shell, "a.csv", text)[1] == [{"item": "Bolt", "qty": 4}, {"item": "Nut", "qty": 5}]


def test_years_and_repeats_in_a_header(shell):
    _, records = drafted(shell, "a.csv", "land;2023;2024;note;note\nNorway;1;2;a;b\n")
    assert records == [{"land": "Norway", "2023": 1, "2024": 2, "note_3": "a", "note_4": "b"}]


def test_without_a_header_no_row_is_lost(shell):
    draft, records = drafted(shell, "a.csv", "0,0\n1,2.5\n")
    assert records == [{"column_0": 0, "column_1": 0}, {"column_0": 1, "column_1": 2.5}]
    assert "read by index" in draft.err


def test_the_largest_table_of_a_page(shell):
    page = (
        "<table><tr><td>Home<td>About<tr><td>Help<td>Jobs</table><table id=towns>"
        "<tr><th rowspan=2>Town<th colspan=2>People<tr><th>1990<th>2020<tr><td>Ely<td>9,000.5<td>20</table>"
    )
    assert drafted(shell, "a.html", page)[1] == [{"Town": "Ely", "People 1990": 9000.5, "People 2020": 20}]


def test_a_workbook(shell):
    pytest.importorskip("python_calamine")
    with pytest.importorskip("xlsxwriter").Workbook("a.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet("Notes").write(0, 0, "Read me")
        sheet = book.add_worksheet("Stock")
        rows = [["Stock list"], [], ["code", "qty", "price", "due"], ["007", 4, 1.234, date(2025, 7, 4)]]
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    draft, records = drafted(shell, "a.xlsx", None)
    assert records == [{"code": "007", "qty": 4, "price": 1.234, "due": "2025-07-04"}]
    assert draft.data["imports"]["due"] == ["due", "date"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.html", "<h1>Oak</h1>", "--example"),
        ("a.csv", "", "no rows"),
        ("a.csv", b"n\xe9;x\n", "--encoding"),
    ],
)
def test_what_cannot_be_drafted_says_what_to_do(shell, name, content, message):
    done = shell.command("learn", shell.write(name, content))
    assert (done.status, done.out) == (1, "")
    assert message in done.err


@pytest.mark.parametrize("units", [";kg;m/s", "-;[kg];(m/s)", "Unit;%;"])
def test_a_row_of_units_is_skipped(shell, units):
    draft, records = drafted(shell, "a.csv", f"item;mass;speed\n{units}\nBolt;1.5;3\nNut;2.25;4\nPin;3;5\n")
    assert (len(records), records[0]) == (3, {"item": "Bolt", "mass": 1.5, "speed": 3})
    assert "holds units" in draft.err


@pytest.mark.parametrize("first", ["Screw;ask;ask", ";n/a;n/a", ";kg;7"])
def test_a_first_record_with_gaps_is_no_row_of_units(shell, first):
    _, records = drafted(shell, "a.csv", f"item;mass;speed\n{first}\nBolt;1.5;3\nNut;2.25;4\nPin;3;5\n")
    assert len(records) == 4


def test_an_exponent_is_a_number_and_a_code_with_an_e_is_not(shell):
    _, records = drafted(shell, "a.csv", "total,lot\n12.50,12E4\n9.09495E-13,13E5\n1.25e3,7\n")
    assert records[1:] == [{"total": 9.09495e-13, "lot": "13E5"}, {"total": 1250, "lot": "7"}]


@pytest.mark.parametrize(
    "names", [["2021", "2023", "2024"], ["2025-01", "2025-02", "2025-03"], ["36", "38", "40"]]
)
def test_numbers_can_be_names(shell, names):
    _, records = drafted(shell, "a.csv", f"region;{';'.join(names)}\nN;1;7;3\nS;4;5;9\n")
    assert records[0] == {"region": "N", **dict(zip(names, (1, 7, 3), strict=True))}


def test_years_in_every_row_are_values(shell):
    assert len(drafted(shell, "a.csv", "Ada;1990;1994\nBo;1985;1991\nCy;2001;2003\n")[1]) == 3


def test_a_merged_header_as_a_csv_file_has_it(shell):
    _, records = drafted(shell, "a.csv", "Code;Price;;Pack\n;Net;Gross;\nA;1.5;1.8;10\nB;2;2.4;5\n")
    assert records[0] == {"Code": "A", "Price Net": 1.5, "Price Gross": 1.8, "Pack": 10}


def test_merged_cells_in_a_workbook(shell):
    pytest.importorskip("python_calamine")
    with pytest.importorskip("xlsxwriter").Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        for place, text in {
            "A1:D1": "Sales",
            "A3:A4": "Code",
            "B3:C3": "Sold",
            "D3:D4": "Pack",
            "A5:D5": "Saws",
        }.items():
            sheet.merge_range(place, text)
        sheet.write_row("B4", [2023, 2024])
        sheet.write_row("A6", ["S-1", 5, 9, 10])
        sheet.write_row("A7", ["S-2", 7, 2, 1])
    _, records = drafted(shell, "a.xlsx", None)
    assert records[0] == {"section": "Saws", "Code": "S-1", "Sold 2023": 5, "Sold 2024": 9, "Pack": 10}


def test_names_are_those_that_a_database_takes(shell):
    question = "Насколько вы довольны обслуживанием в нашем "
    draft, _ = drafted(shell, "a.csv", f"{question}кафе;{question}баре;xmin;Liked 👍\n1;2;3;4\n")
    names = list(draft.data["imports"])
    assert names == [
        "Насколько вы довольны обслуживани",
        "Насколько вы довольны обслуживан_2",
        "xmin_2",
        "Liked",
    ]
    assert shell.run(draft.data, "a.csv", "-o", "a.db").status == 0


def test_a_large_file_is_read_in_parts(shell):
    rows = "".join(f"{n};01/02/2025;{n};{'x' * 100}\n" for n in range(1, 15_000))
    shell.write("a.csv", f"n;day;code;note\n{rows}5;13/02/2025;007;x\n")
    imports = shell.command("learn", "a.csv").data["imports"]
    assert [chain[1:] for chain in imports.values()] == [["int"], [{"date": "%d/%m/%Y"}], [], []]


def test_a_draft_skips_totals(shell):
    done = shell.command("learn", shell.write("sums.csv", "item,qty\nBolt,4\nNut,15\nTotal,19\n"))
    assert "line 4" in done.err
    assert [record["qty"] for record in shell.run(done.data, "sums.csv", "-o", "-").data] == [4, 15]


def workbook(sheets):
    pytest.importorskip("python_calamine")
    with pytest.importorskip("xlsxwriter").Workbook("a.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)


MONTHS = {
    "2024": [["Vara", "Antal"], ["Bult", 4], ["Mutter", 5], [], ["Källa: lagret"], ["* preliminärt"]],
    "Kunder": [["Namn", "Ort"], ["Åsa", "Lund"]],
    "2025": [["Lager"], [], ["antal", "vara"], [6, "Spik"], [7, "Skruv"]],
}


def test_sheets_with_the_same_columns_are_one_table_and_others_are_listed(shell):
    workbook(MONTHS)
    draft, records = drafted(shell, "a.xlsx", None)
    assert draft.data["reader"]["sheet"] == "*"
    assert [tuple(record.values()) for record in records] == [
        ("2024", "Bult", 4),
        ("2024", "Mutter", 5),
        ("2025", "Spik", 6),
        ("2025", "Skruv", 7),
    ]
    assert "2. the sheet 'Kunder'" in draft.err
    other = shell.command("learn", "a.xlsx", "--listing", "2")
    assert shell.run(other.data, "a.xlsx", "-o", "-").data == [{"Namn": "Åsa", "Ort": "Lund"}]


def test_a_summary_sheet_with_further_columns_does_not_join_the_others(shell):
    workbook(MONTHS | {"Summa": [["Vara", "Antal", "Andel"], ["Bult", 4, 1]]})
    assert len(drafted(shell, "a.xlsx", None)[1]) == 4


@pytest.mark.parametrize(
    "notes", ["\nQuelle: Lager\n", ";;\nQuelle: Lager;;\n* vorläufig;;\n", "Stand Mai\n", ";* vorläufig;\n"]
)
def test_notes_below_a_table_are_skipped_and_a_file_without_them_loses_nothing(shell, notes):
    table = "Nr;Ware;Menge\n1;Bolzen;4\n2;Mutter;5\n"
    draft, records = drafted(shell, "a.csv", table + notes)
    assert records == [{"Nr": 1, "Ware": "Bolzen", "Menge": 4}, {"Nr": 2, "Ware": "Mutter", "Menge": 5}]
    assert "only one filled cell" in draft.err
    assert shell.run(draft.data, shell.write("b.csv", table), "-o", "-").data == records


def test_a_row_with_too_few_cells_stays_a_bad_record(shell):
    done = shell.command("learn", shell.write("a.csv", "a;b;c\n1;x;4\n2;y\n3;z;5\n4;w;6\n"))
    assert "would reject 1 record" in done.err
    assert "banners" not in done.data["reader"]
