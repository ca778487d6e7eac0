"""Total and subtotal rows, which every tabular reader treats alike. A row that starts with ! is one."""

import random

import openpyxl
import pytest
import xlsxwriter


def csv(shell, rows):
    return shell.write("in.csv", "".join(";".join(row) + "\n" for row in rows))


def table(shell, rows):
    return shell.write("in.html", "<table>" + "\n".join("<tr><td>" + "<td>".join(row) for row in rows))


def excel(shell, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([int(cell) if cell.isdigit() else cell or None for cell in row])
    book.save("in.xlsx")
    return "in.xlsx"


def check(shell, text, save=csv, *arguments):
    lines = text.split("/") if isinstance(text, str) else text
    file = save(shell, [line.lstrip("!").split(";") for line in lines])
    imports = {"line": "$line", "a": "a"}
    config = {"reader": save.__name__, "rejects": "bad.jsonl", "imports": imports}
    outcome = shell.run(config, file, *arguments)
    totals = [number for number, line in enumerate(lines, 1) if line.startswith("!")]
    found = [(r["line"], r["code"]) for r in shell.lines("bad.jsonl")] if outcome.status else []
    assert found == [(number, "total_row") for number in totals]
    assert len(outcome.data) == len(lines) - 1 - len(totals)


TOTALS = {
    "no empty cell": "a;n/North;120/South;80/!Grand Total;200",
    "Japanese": "a;n/東京;120/大阪;80/!合計;200",
    "Greek": "a;n/Α;1/Β;2/!Σύνολο;3",
    "a label of two words": "a;n/x;10/y;5/!I alt;15/z;8/w;1/!I alt;9/v;4",
    "on top": "a;n/!Insgesamt;200/Nord;120/Süd;80",
    "subtotals": "a;b;n/North;Tea;10/North;Rye;5/!North Total;;15/South;Tea;8/!South Total;;8/!Total;;23",
    "subtotals in the second column": "a;b;n/N;Tea;10/N;Rye;5/!N;Итого;15/S;Tea;8/S;Rye;1/!S;Итого;9",
    "subtotals on top": "a;b;n/!North;;15/North;Tea;10/North;Rye;5/!South;;9/South;Tea;8/South;Rye;1",
    "unknown label": "a;b;n/North;Tea;10/North;Rye;20/!Guztira;;30",
    "unknown label, no empty cell": "a;n/Bilbo;1204/Gasteiz;77/Donostia;310/!Guztira;1591",
    "unknown subtotals": "a;b;n/N;Tea;10/N;Rye;5/!N guztira;;15/S;Tea;8/!S guztira;;8/!Denera;;23",
    "no label": "a;b;n/North;Tea;1/North;Rye;2/!;;3",
    "in a column of numbers": "a;n/2023;7/2024;9/!Totaal;16",
    "in a column of dates": "a;b;n/2025-01-02;Tea;7/2025-01-03;Rye;9/!Iomlán;;16",
    "amounts as written": "a;n/Tee;1.200,50 €/Roggen;-0,25 €/Salz;3 €/!Summe;1.203,25 €",
    "a spaced label": "a;n/東京;1,200円/大阪;△300円/!合\u3000計;900円",
    "a minus before the currency": "a;n/Chá;R$ 1.200,50/Troco;-R$ 35,00/!Total geral;R$ 1.165,50",
    "rupees": "a;n/Tea;Rs.1,200/Rice;Rs.350/!Total;Rs.1,550",
    "Arabic marks": "a;n/شاي;١٬٢٠٠٫٥/أرز;٣٥/!المجموع;١٬٢٣٥٫٥",
    "brackets": "a;n/Sale;$1,200.50/Refund;($200.25)/!Total;$1,000.25",
    "rounded": "a;n/x;33.3/y;33.3/z;33.3/!Total;100.0",
    "hours": "a;n/Mon;7:30/Tue;8:45/!Total;16:15",
    "beside a mean and a currency": "a;c;n;m/x;EUR;10;2.5/y;EUR;30;3.5/!Total for March;EUR;40;3.0",
    "above a note": "a;b;n/x;p;11/y;q;22/!Denera;;33/Source: survey;;",
    "currencies in letters": "a;n/x;kr 1.200/y;kr 300/!I alt;kr 1.500",
    "of more rows than are shown": "a;n/x;120/y;80/!Total;999",
    "two unknown subtotals": "a;b;n/N;x;10/N;y;5/!N guztira;;15/S;x;8/!S guztira;;8",
    "pivot": "a;n/!North;15/Tea;10/Rye;5/!South;8/Tea;8/!Grand Total;23",
    "two levels": "a;b;n/N;x;1/N;y;2/!N Sum;;3/S;x;4/S;y;4/!S Sum;;8/!2024 Sum;;11/N;x;5/!N Sum;;5/!Sum;;16",
    "a record with a gap among them": "a;b;n/N;x;10/N;;4/N;y;5/!N Total;;19/S;x;8/S;y;3/!S Total;;11",
}
RECORDS = {
    "1, 2, 3": "a;n/x;1/y;2/z;3",
    "1, 2, 3 with a gap": "a;b;n/x;p;1/y;q;2/z;;3",
    "round numbers": "a;n;m/North;120;12/South;80;8/West;200;20",
    "three rows": "a;n/w;5/x;10/y;15/z;30",
    "in the middle": "a;b;n/w;p;12/x;q;30/y;;42/z;r;7",
    "a payment": "a;b;n/2 Jan 25;Bill;12.34/3 Jan 25;Bill;56.78/4 Jan 25;Bill;1.11/1 Feb 25;Paid;70.23",
    "doubling": "a;n/"
    + "/".join(f"step {letter};{2 ** max(n - 1, 0)}" for n, letter in enumerate("abcdefghijkl")),
    "Fibonacci": "a;n/p;55/q;89/r;144/s;233/t;377",
    "a film": "a;b;n/Alien;Scott;1979/Total Recall;;1990/Heat;Mann;1995",
    "a company": "a;n/Shell;380/Total;263/BP;241",
    "the same amount": "a;n/Heat;12/Total Recall;12",
    "a column with gaps": "a;b;n/x;;10/y;p;20/z;;30",
    "small counts": "a;n/t;1/u;1/v;2/w;1/x;1/y;3/z;9",
    "equal amounts with no name": "a;n/x;1/;1/;1/;1",
    "zeros": "a;b;n/x;p;0/y;q;0/z;;0",
}


@pytest.mark.parametrize("save", [csv, table, excel])
@pytest.mark.parametrize("case", [*TOTALS, *RECORDS])
def test_totals_and_nothing_else_are_refused(shell, case, save):
    check(shell, (TOTALS | RECORDS)[case], save)


@pytest.mark.parametrize("seed", range(3))
def test_small_amounts_and_missing_values_are_no_totals(shell, seed):
    chance = random.Random(seed)
    share = (0.002, 0.05, 0.3)[seed]
    rows = [f"p{n};{'' if chance.random() < share else 'tea'};{chance.randrange(9)}" for n in range(5000)]
    check(shell, ["a;b;n", *rows])


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("label", "item", "size"),
    [("Total", "", 30), ("guztira", "", 30), ("Total", "all", 30), ("guztira", "", 0)],
)
def test_totals_of_a_file_that_is_read_in_parts(shell, monkeypatch, jobs, label, item, size):
    monkeypatch.setattr("scrapeflow.CsvReader.part_size", 5000)
    monkeypatch.setattr("scrapeflow.readers.csv.parts._HEADER_WITHIN", 100)
    monkeypatch.setattr("scrapeflow.sources.source._BLOCK", 1000)
    chance, lines, amounts = random.Random(1), ["a;b;n"], []
    for n in range(1, 1501):
        amounts.append(chance.randrange(1, 99))
        lines.append(f"g{(n - 1) // 30};item {n % 7} kg;{amounts[-1]}")
        if size and n % size == 0:
            lines.append(f"!g{(n - 1) // 30} {label};{item};{sum(amounts[-size:])}")
    check(shell, [*lines, f"!{label};{item};{sum(amounts)}"], csv, "--jobs", jobs)


@pytest.mark.parametrize("save", [csv, table, excel])
@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"totals": "skip"}, 3),
        ({"totals": "keep"}, 6),
        ({"totals": "^South"}, 4),
        ({"totals": "skip", "skip_footer": 3}, 2),
    ],
)
def test_what_the_options_pass_over_is_counted(shell, save, options, kept):
    rows = [line.lstrip("!").split(";") for line in TOTALS["subtotals"].split("/")]
    config = {"reader": {"type": save.__name__, **options}, "imports": {"a": "a"}}
    outcome = shell.run(config, save(shell, rows))
    assert len(outcome.data) == kept
    assert f"6 read, {kept} written, {6 - kept} skipped" in outcome.err


def test_a_total_is_refused_when_columns_go_by_index(shell):
    assert (
        "line 3: the last row looks like a total"
        in shell.run({"n": 1}, shell.write("a.csv", "x;1\ny;2\nTotal;3\n")).err
    )


def test_a_bad_expression_is_a_config_error(shell):
    outcome = shell.run({"reader": {"type": "csv", "totals": "("}, "imports": {"a": "a"}}, csv(shell, ["a"]))
    assert (outcome.status, "a regular expression" in outcome.err) == (2, True)


def test_a_row_of_tfoot_with_one_label_is_a_total(shell):
    file = shell.write(
        "in.html", "<table><tr><th>a<th>n<tr><td>x<td>4<tr><td>y<td>8<tfoot>\n<tr><td>Mean<td>6"
    )
    assert (
        "line 2, record 2: the last row looks like a total"
        in shell.run({"reader": "table", "imports": {"a": "a"}}, file).err
    )


def test_a_formula_that_sums_its_own_column_is_a_total(shell):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["a", "n", "so far"], ["x", 1], ["y", 2], ["z"], ["w", 9]]):
            sheet.write_row(number, 0, row)
        sheet.write_formula("C3", "=SUM(B2:B3)", None, 3)
        sheet.write_formula("B4", "=SUBTOTAL(9,B2:B3)", None, 3)
    config = {"reader": {"type": "excel", "totals": "skip"}, "imports": {"a": "a"}}
    assert [record["a"] for record in shell.run(config, "in.xlsx").data] == ["x", "y", "w"]


def test_from_csv_takes_the_option(shell):
    file = shell.write("in.json", '{"text": "a;n\\nx;1\\ny;2\\nTotal;3"}')
    chain = ["text", {"from_csv": {"path": "a", "totals": "skip"}}]
    assert shell.run({"all": chain}, file).data == {"all": ["x", "y"]}
