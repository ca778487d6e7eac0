"""The options that every tabular reader has, on the same rows in each format."""

import json
import random
from html import escape

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

WIDTH = 12


def csv(shell, rows):
    return shell.write("in.csv", "".join(";".join(row) + "\n" for row in rows)), {}


def table(shell, rows):
    lines = ("<tr>" + "".join(f"<td>{escape(text)}" for text in row) for row in rows)
    return shell.write("in.html", "<table>" + "\n".join(lines)), {}


def excel(shell, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([text or None for text in row])
    book.save("in.xlsx")
    return "in.xlsx", {}


def fixed(shell, rows):
    columns = {name: [n * WIDTH + 1, (n + 1) * WIDTH] for n, name in enumerate(rows[0])}
    lines = ("".join(text.ljust(WIDTH) for text in row).rstrip() + "\n" for row in rows)
    return shell.write("in.txt", "".join(lines)), {"columns": columns}


def parquet(shell, rows):
    names, *body = rows
    pq.write_table(
        pa.table({name: [row[n] or None for row in body] for n, name in enumerate(names)}), "in.parquet"
    )
    return "in.parquet", {}


def reading(shell, write):
    def read(rows, imports, *arguments, rejects=None, **options):
        file, own = write(shell, [row.split(";") for row in rows])
        reader = {"type": write.__name__, **own, **options}
        return shell.run({"reader": reader, "rejects": rejects, "imports": imports}, file, *arguments)

    # A Parquet file's header takes no line.
    read.line = lambda number: number - (write is parquet)
    return read


@pytest.fixture(params=[csv, table, excel, fixed, parquet])
def read(request, shell):
    return reading(shell, request.param)


@pytest.fixture(params=[csv, table, excel])
def read_by_header(request, shell):
    return reading(shell, request.param)


def values(outcome):
    return [tuple(value or None for value in record.values()) for record in outcome.data]


PRICE = {"item": "Item", "price": [{"column": ["Price", "Preis", "単価"]}, "int"]}


@pytest.mark.parametrize("name", ["Price", "PREIS", "単価"])
def test_a_column_has_one_of_several_names(read, name):
    assert values(read([f"{name};Item", "5;tea"], PRICE)) == [("tea", 5)]


def test_a_header_with_two_of_the_names_is_refused(read):
    assert 'has both "Price" and "Preis"' in read(["Item;Price;Preis", "tea;5;6"], PRICE).err


def test_a_header_with_none_of_the_names_is_refused(read):
    assert '"Price" or "Preis" or "単価"' in read(["Item;Cost", "tea;5"], PRICE).err


def test_an_optional_column(read):
    imports = {"item": "Item", "note": {"column": ["Note", "Remark"], "optional": True}}
    outcome = read(["Item;Sold", "tea;5"], imports)
    assert outcome.data == [{"item": "tea", "note": None}]
    assert "warning" not in outcome.err
    assert values(read(["Remark;Item", "new;tea"], imports)) == [("tea", "new")]


def test_only_optional_names_beside_indexes(read):
    imports = {"item": 0, "note": {"column": "Note", "optional": True}}
    assert values(read(["Item;Sold", "tea;5"], imports)) == [("tea", None)]
    assert values(read(["Item;Note", "tea;new"], imports)) == [("tea", "new")]


def test_a_repeated_header_that_gains_an_optional_column_is_refused(read_by_header):
    imports = {"item": "Item", "sold": "Sold", "note": {"column": "Note", "optional": True}}
    rows = ["Item;Sold;Kind", "tea;5;leaf", "Item;Sold;Note", "rye;3;new"]
    assert "line 3: the header" in read_by_header(rows, imports).err


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ({"column": []}, {}, "one name or a list"),
        ({"column": "a", "optinal": True}, {}, 'did you mean "optional"'),
        ({"column": "a", "optional": "yes"}, {}, "true or false"),
        ("$section", {}, 'needs "banners": "section"'),
        ("$cell", {}, 'needs the reader\'s "unpivot"'),
        ("a", {"unpivot": "("}, "reader.unpivot: write a regular expression"),
        ("a", {"fill_down": [1.5]}, "reader.fill_down: a column is"),
        (0, {"fill_down": ["a"], "header": False}, "reader.fill_down: a column has no name"),
    ],
)
def test_faults_of_the_config(shell, path, options, message):
    outcome = shell.run(
        {"reader": {"type": "csv", **options}, "imports": {"x": path}}, shell.write("in.csv", "a\n")
    )
    assert outcome.status == 2
    assert message in outcome.err


def test_a_header_of_two_rows(read_by_header):
    rows = ["List;;;;", "Item;Price;;Note;", ";net;gross;;Origin", "tea;5;6;new;Assam"]
    imports = {"item": "Item", "net": "Price net", "from": "Origin"}
    assert values(read_by_header(rows, imports, header_rows=2)) == [("tea", "5", "Assam")]


@pytest.mark.parametrize("write", [csv, excel])
def test_a_name_reaches_over_the_empty_cells_that_merging_left(shell, write):
    head = ["Land;2023;;2024;", ";H1;H2;H1;H2"]
    rows = [*head, "DE;1;2;3;4", *head, "FR;5;6;7;9"]
    read = reading(shell, write)
    assert values(read(rows, {"land": "Land", "n": "2024 H2"}, header_rows=2)) == [("DE", "4"), ("FR", "9")]
    found = values(read(rows, {"column": "$column", "n": "$cell"}, header_rows=2, unpivot="H2"))
    assert found == [("2023 H2", "2"), ("2024 H2", "4"), ("2023 H2", "6"), ("2024 H2", "9")]


GROUPED = [
    "Group;Item;Sold",
    ";salt;9",
    "Tea;green;10",
    " ;black;5",
    "Tea total;;15",
    ";white;2",
    "Grain;rye;8",
    ";oats;1",
]


def test_fill_down_passes_over_totals(read):
    assert values(
        read(GROUPED, {"group": "Group", "item": "Item"}, fill_down=["group"], totals="total$")
    ) == [
        (None, "salt"),
        ("Tea", "green"),
        ("Tea", "black"),
        ("Tea", "white"),
        ("Grain", "rye"),
        ("Grain", "oats"),
    ]


def test_a_refused_total_gives_no_value(read, shell):
    rows = [GROUPED[0], *GROUPED[2:]]
    outcome = read(rows, {"group": "Group"}, rejects="bad.jsonl", fill_down=0)
    assert values(outcome) == [("Tea",)] * 3 + [("Grain",)] * 2
    assert [reject["code"] for reject in shell.lines("bad.jsonl")] == ["total_row"]


def test_fill_down_knows_a_column_by_any_of_its_names(read):
    imports = {"group": {"column": ["Group", "Gruppe"]}}
    assert values(read(["Gruppe;Item", "Tee;a", ";b"], imports, fill_down=["Group"])) == [("Tee",)] * 2


def test_fill_down_of_an_unknown_column_is_refused(read):
    assert 'did you mean "Group"' in read(GROUPED, {"item": "Item"}, fill_down=["Grup"]).err


def test_a_bad_value_that_was_filled_down_names_its_source(read, shell):
    rows = ["Year;Item", "soon;a", ";b", "2024;c", ";d"]
    outcome = read(rows, {"year": ["Year", "int"]}, rejects="bad.jsonl", fill_down=["Year"])
    assert values(outcome) == [(2024,)] * 2
    second = shell.lines("bad.jsonl")[1]
    assert second["line"] == read.line(3)
    assert second["message"].startswith(f'column "Year" filled down from line {read.line(2)}: ')


def test_no_value_is_taken_from_a_malformed_row(shell):
    rows = ["Group;Item", "Tea;a", ";b;stray", ";c", "Nuts; bolts;d", ";e", "Grain;f"]
    read = reading(shell, csv)
    outcome = read(rows, {"group": "Group", "item": "Item"}, rejects="bad.jsonl", fill_down=["Group"])
    assert values(outcome) == [("Tea", "a"), ("Tea", "c"), ("Grain", "f")]
    assert "filled down from line 5: that row is malformed" in shell.lines("bad.jsonl")[2]["message"]


def test_sections(read):
    rows = [
        "Item;Kind;Sold",
        "salt;fine;1",
        "Getränke;;",
        "tea;leaf;10",
        "mate;leaf;5",
        ";;15",
        ";穀物;",
        "rye;whole;7",
        "2024;;",
        "oats;cut;2",
    ]
    outcome = read(rows, {"section": "$section", "item": "Item"}, banners="section", totals="^15$")
    assert values(outcome) == [
        (None, "salt"),
        ("Getränke", "tea"),
        ("Getränke", "mate"),
        ("穀物", "rye"),
        ("2024", "oats"),
    ]
    assert "9 read, 5 written, 4 skipped" in outcome.err


def test_a_lone_amount_is_no_section(read):
    rows = ["Item;Kind;Sold", "tea;leaf;10", "mate;leaf;5", "rye;whole;7", ";;22"]
    assert "looks like a total" in read(rows, {"section": "$section"}, banners="section").err


def test_each_section_has_its_own_header(read_by_header):
    rows = ["Price list;", "Drinks;", "Item;Sold", "tea;5", ";", "Grain;", "Item;Sold", "rye;3"]
    outcome = read_by_header(rows, {"section": "$section", "item": "Item"}, banners="section")
    assert values(outcome) == [("Drinks", "tea"), ("Grain", "rye")]


def test_a_title_is_no_section(read_by_header):
    rows = ["Price list;", "Item;Sold", "tea;5", "Grain;", "rye;3"]
    assert values(read_by_header(rows, {"s": "$section", "i": "Item"}, banners="section")) == [
        (None, "tea"),
        ("Grain", "rye"),
    ]


def test_a_line_without_separators_names_a_section(shell):
    rows, read = ["Item;Sold", '"Tea; loose"', "green;5"], reading(shell, csv)
    assert '"banners": "section"' in read(rows, {"item": "Item"}).err
    assert values(read(rows, {"item": "Item"}, banners="skip")) == [("green",)]
    assert values(read(rows, {"s": "$section", "i": "Item"}, banners="section")) == [("Tea; loose", "green")]


def test_a_row_with_a_bad_quote_is_no_section(shell):
    outcome = reading(shell, csv)(["Item;Sold", "tea;5", '"rye;3'], {"item": "Item"}, banners="section")
    assert "line 3: a cell opens with" in outcome.err


def test_merged_cells_and_headings_name_sections(shell):
    rows = (
        "<tr><th>Item<th>Sold<tr><th colspan=2>Tea<tr><td>green<td>5<tr><td colspan=2>Grain<tr><td>rye<td>3"
    )
    config = {"reader": {"type": "table", "banners": "section"}, "imports": {"s": "$section", "i": "Item"}}
    assert values(shell.run(config, shell.write("in.html", f"<table>{rows}"))) == [
        ("Tea", "green"),
        ("Grain", "rye"),
    ]


WIDE = ["Land;2023;Code;2024", "Chile;11;CL;12", "Peru;n/a;PE;", "Fiji;31;FJ;32"]
LONG = {"land": "Land", "year": ["$column", "int"], "n": ["$cell", "int"], "index": "$index", "line": "$line"}


def test_unpivot(read):
    found = read([WIDE[0], WIDE[1], WIDE[3]], LONG, unpivot=r"^\d{4}$").data
    assert [tuple(record.values()) for record in found] == [
        ("Chile", 2023, 11, 0, read.line(2)),
        ("Chile", 2024, 12, 1, read.line(2)),
        ("Fiji", 2023, 31, 2, read.line(3)),
        ("Fiji", 2024, 32, 3, read.line(3)),
    ]


def test_a_bad_cell_names_its_column_and_spares_its_neighbours(read, shell):
    outcome = read(WIDE, LONG, rejects="bad.jsonl", unpivot=r"^\d{4}$")
    assert [(r["n"], r["index"]) for r in outcome.data] == [(11, 0), (12, 1), (None, 3), (31, 4), (32, 5)]
    [reject] = shell.lines("bad.jsonl")
    assert (reject["line"], reject["value"]) == (read.line(3), "n/a")
    assert reject["message"].startswith('column "2023": ')
    assert "Peru" in reject["raw"]


def test_a_bad_row_is_one_reject(read):
    rows = ["Land;2023;2024", "Chile;11;12", "Fiji;31;32", "Total;42;44"]
    assert (
        "5 read, 4 written, 0 skipped, 1 rejected" in read(rows, LONG, rejects="bad.jsonl", unpivot="20").err
    )


def test_unpivot_that_matches_nothing_is_refused(read):
    assert "unpivot" in read(WIDE, LONG, unpivot="^19").err


def test_unpivoted_names_must_differ(read_by_header):
    assert (
        '"Q1" more than once' in read_by_header(["Land;Q1;Q1", "Peru;1;2"], {"n": "$cell"}, unpivot="Q").err
    )


def test_a_header_that_comes_again_with_other_years_is_refused(read_by_header):
    rows = ["Land;2023;2024", "Peru;1;2", "Land;2021;2022", "Peru;3;4"]
    assert "line 3: the header" in read_by_header(rows, LONG, unpivot="20").err


def test_unpivot_with_spanning_headers_and_paths_from_the_row(shell):
    page = """<table><tr><th rowspan=2>Land<th colspan=2>2024<tr><th>H1<th>H2
    <tr id=pe><td>Peru<td><a href=/1>1</a><td>2</table>"""
    imports = {
        "id": ["xpath:@id", "one"],
        "land": "Land",
        "half": "$column",
        "url": ["$cell", {"select": "a/@href"}],
    }
    outcome = shell.run(
        {"reader": {"type": "table", "unpivot": "2024"}, "imports": imports}, shell.write("in.html", page)
    )
    assert values(outcome) == [("pe", "Peru", "2024 H1", ["/1"]), ("pe", "Peru", "2024 H2", None)]


def test_variables_below_each(shell):
    config = {
        "reader": {"type": "csv", "banners": "section"},
        "each": ["Tags", {"split": ","}],
        "imports": {"tag": ".", "section": "$section"},
    }
    assert values(shell.run(config, shell.write("in.csv", "Item;Tags\nTea\ngreen;a,b\n"))) == [
        ("a", "Tea"),
        ("b", "Tea"),
    ]


@pytest.mark.parametrize("write", [csv, table])
def test_tables_inside_another_format(shell, write):
    file, _ = write(
        shell, [row.split(";") for row in ["Land;Crop;2023;2024", "Asia;;;", "Laos;rice;1;2", ";tea;5;7"]]
    )
    options = {"banners": "section", "fill_down": ["Land"], "unpivot": "2024"}
    imports = {"section": "$section", "land": "Land", "n": "$cell"}
    config = {"each": ["text", {f"from_{write.__name__}": options}], "imports": imports}
    found = values(shell.run(config, shell.write("in.json", {"text": shell.read(file)})))
    assert found == [("Asia", "Laos", "2"), ("Asia", "Laos", "7")]


def long_report(seed):
    """Its rows, and the records that they hold. Groups are short or span parts, and some have subtotals."""
    chance, rows, records = random.Random(seed), ["Group;Item;Q1;Q2"], []
    section = None
    for group in range(40):
        if chance.random() < 0.2:
            rows.append(f"{(section := f'part {group}')};;;")
        sums = [0, 0]
        for number in range(chance.choice([2, 3, 5, 8, 200])):
            amounts = [chance.randrange(100, 999) for _ in sums]
            sums = list(map(sum, zip(sums, amounts, strict=True)))
            rows.append(f"{f'g{group}' * (not number)};i{len(rows)};{amounts[0]};{amounts[1]}")
            records += [
                (section, f"g{group}", f"Q{n}", a, len(records) + n - 1) for n, a in enumerate(amounts, 1)
            ]
        if chance.random() < 0.5:
            rows.append(f"Total;;{sums[0]};{sums[1]}")
            rows.append(f";late;{chance.randrange(9)};7")
            records += [
                (section, f"g{group}", f"Q{n}", int(a), len(records) + n - 1)
                for n, a in enumerate(rows[-1].split(";")[2:], 1)
            ]
    return rows, records


REPORT = {
    "section": "$section",
    "group": "Group",
    "quarter": "$column",
    "n": ["$cell", "int"],
    "index": "$index",
}
RESHAPING = {"fill_down": ["Group"], "banners": "section", "unpivot": "^Q", "totals": "skip"}


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr("scrapeflow.readers.csv.text_reader.TextReader.part_size", 700)
    monkeypatch.setattr("scrapeflow.readers.tabular.streamed._TAIL_SHARES", (0.1, 0.3))
    monkeypatch.setattr("scrapeflow.readers.parquet.reader._PART_CELLS", 150)


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("write", [csv, fixed, parquet])
@pytest.mark.parametrize(("seed", "jobs", "banners"), [(1, 1, "section"), (2, 2, "section"), (3, 1, "skip")])
def test_values_are_handed_down_from_part_to_part(shell, write, seed, jobs, banners):
    rows, records = long_report(seed)
    imports = dict(list(REPORT.items())[banners == "skip" :])
    outcome = reading(shell, write)(rows, imports, "--jobs", jobs, **RESHAPING | {"banners": banners})
    assert [tuple(record.values()) for record in outcome.data] == [r[banners == "skip" :] for r in records]


@pytest.mark.usefixtures("small_parts")
def test_a_checkpoint_goes_on_in_a_file_that_has_grown(shell):
    rows, records = long_report(4)
    config = {"reader": {"type": "csv", **RESHAPING}, "checkpoint": True, "imports": REPORT}
    middle = next(n for n in range(len(rows) // 2, len(rows)) if rows[n][0] == rows[n - 1][0] == ";")
    for end in (middle, None, None):
        shell.write("in.csv", "\n".join(rows[:end]) + "\n")
        assert shell.run(config, "in.csv", "-o", "out.jsonl").status == 0
    assert [tuple(record.values()) for record in shell.lines("out.jsonl")] == records


def test_a_checkpoint_retries_only_the_rejected_cell(shell):
    config = {
        "reader": {"type": "csv", "unpivot": "20"},
        "checkpoint": True,
        "rejects": "bad.jsonl",
        "imports": LONG,
    }
    shell.write("in.csv", "\n".join(WIDE))
    assert shell.run(config, "in.csv", "-o", "out.jsonl").status == 3
    config = json.loads(json.dumps(config).replace('"$cell",', '"$cell", {"null_if": "n/a"},'))
    assert shell.run(config, "in.csv", "-o", "out.jsonl").status == 0
    assert [record["index"] for record in shell.lines("out.jsonl")] == [0, 1, 3, 4, 5, 2]
