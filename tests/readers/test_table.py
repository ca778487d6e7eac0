import pytest

HEAD = "<tr><th>Region<th>Month<th>Sold"
NAMES = ["region", "MONTH", "Sold"]


def run(shell, html, paths=NAMES, **options):
    imports = {f"f{number}": path for number, path in enumerate(paths)}
    return shell.run(
        {"reader": {"type": "table", **options}, "imports": imports}, shell.write("in.html", html)
    )


def rows(*arguments, **options):
    return [list(record.values()) for record in run(*arguments, **options).data]


JAN, FEB = ["North", "Jan", "5"], ["North", "Feb", "8"]
JAN_ROW, FEB_ROW = "<tr><td>North<td>Jan<td>5", "<tr><td>North<td>Feb<td>8"


@pytest.mark.parametrize(
    "body",
    [
        f"{HEAD}<tr><th rowspan=2>North<td>Jan<td>5<tr><td>Feb<td>8",
        f"<thead>{HEAD}<tbody><tr><td rowspan=0>North<td>Jan<td>5<tr><td>Feb<td>8",
        f"<thead>{HEAD}<tbody>{JAN_ROW}<tbody>{FEB_ROW}",
        f"<thead>{HEAD}<tbody><tr><td rowspan=9>North<td>Jan<td>5<tbody>{FEB_ROW}",
        f"<thead>{HEAD}<tfoot>{FEB_ROW}<tbody>{JAN_ROW}",
        f"<thead>{HEAD}{JAN_ROW}{FEB_ROW}",
        f"{HEAD}<tr><th>North<th>Jan<th>5{FEB_ROW}",
        f'{HEAD}<tr><td colspan="x">North<td colspan=0 rowspan="">Jan<td colspan=-2>5{FEB_ROW}',
        f"<tr><td colspan=3>Sales<tr><td>&nbsp;<tr><td> Region <td><b>Month</b><td>sold{JAN_ROW}{FEB_ROW}",
        f"{HEAD}{JAN_ROW}<tr><td> <td><td>&nbsp;<tr></tr>{HEAD}{FEB_ROW}",
        f"{HEAD}<tr><th colspan=3>Winter{JAN_ROW}<tr><th colspan=3>Late winter{FEB_ROW}",
        f"{HEAD}<tr><td hidden>key<td>North<td>Jan<td>5<tr><td>North<td style='display: none'>2<td>Feb<td>8",
        "<tr><th hidden>Id<th>Region<th>Month<th>Sold<tr><td hidden>1<td>North<td>Jan<td>5"
        "<tr><td hidden>2<td>North<td>Feb<td>8",
        "<tr><th>Region<sup><a href=#a>1</a></sup><th>Month<sup>[b]</sup><th>Sold<sup>*</sup>"
        + JAN_ROW
        + FEB_ROW,
        f"<tr><td>Menu<td><table>{HEAD}{JAN_ROW}{FEB_ROW}</table>",
    ],
    ids=range(15),
)
def test_tables_as_people_write_them(shell, body):
    assert rows(shell, f"<table><tr><td>Sold out</table><table>{body}</table>") == [JAN, FEB]


def test_a_nested_table_stays_in_its_cell(shell):
    html = f"<table>{HEAD}<tr><td>North<td><table><tr><td>early<tr><td>late</table><td>5{FEB_ROW}</table>"
    assert rows(shell, html) == [["North", "early\nlate", "5"], FEB]


def test_spans_in_any_column_and_short_rows(shell):
    html = f"<table>{HEAD}<tr><td colspan=2>All<td rowspan=3>5<tr><td>a<td>b<tr><td>c<tr><td>d</table>"
    assert rows(shell, html) == [["All", "All", "5"], ["a", "b", "5"], ["c", None, "5"], ["d", None, None]]


@pytest.mark.parametrize(
    ("tag", "options"), [("th", {}), ("th", {"header_rows": 2}), ("td", {"header_rows": 2})]
)
def test_several_header_rows_are_joined(shell, tag, options):
    head = "<tr><td colspan=3>Prices<tr><td rowspan=2>Item<td colspan=2>Price<tr><td>net<td>gross"
    html = f"<table>{head.replace('td', tag)}<tr><td>tea<td>10<td>12</table>"
    assert rows(shell, html, ["Item", "Price gross"], **options) == [["tea", "12"]]
    assert rows(shell, html, ["Item"], **options) == [["tea"]]


def test_by_index(shell):
    marked, plain = f"<table>{HEAD}{JAN_ROW}</table>", f"<table>{JAN_ROW}{FEB_ROW}</table>"
    assert rows(shell, marked, [0, "2"]) == [["North", "5"]]
    assert rows(shell, marked, [2], header=False) == [["Sold"], ["5"]]
    assert rows(shell, plain, [1]) == [["Jan"], ["Feb"]]
    assert rows(shell, plain, [1], header=True) == [["Feb"]]
    assert rows(shell, plain, [1], skip_footer=1) == [["Jan"]]


def test_cells_and_rows_are_nodes(shell):
    html = "<h1>Shop</h1><table><caption>Tea</caption><tr><th>Item<th>n\n<tr id=7><td><a href=/t>tea</a><td>1"
    paths = [["Item", {"select": "css:a::attr(href)"}, "one"], ["xpath:@id", "one"], "xpath:string(//h1)"]
    assert rows(shell, html, [*paths, "$line", "$preamble"]) == [["/t", "7", "Shop", 2, "Tea"]]


def test_where_and_rejects_keep_cells_with_their_rows(shell):
    shell.write("in.html", f"<table>{HEAD}\n{JAN_ROW}\n<tr><td>North<td>Mar<td>x\n{FEB_ROW}</table>")
    config = {"where": [["Month", {"excludes": "Jan"}]], "imports": {"n": ["Sold", "int"]}}
    assert shell.run({"reader": "table", "rejects": "bad.jsonl", **config}, "in.html").data == [{"n": 8}]
    assert [(r["line"], r["value"]) for r in shell.lines("bad.jsonl")] == [(3, "x")]


TWO = f"<table id=a>{HEAD}{JAN_ROW}</table>\n<table id=b>{HEAD}{FEB_ROW}</table>"


def test_the_option_chooses_among_tables(shell):
    assert rows(shell, TWO, table="css:#b") == [FEB]


@pytest.mark.parametrize(
    ("html", "paths", "options", "words"),
    [
        (
            TWO,
            NAMES,
            {},
            '2 tables have these columns (line 1, line 2); choose one with the reader\'s "table"',
        ),
        (TWO, NAMES, {"table": "css:table"}, "matches 2 times"),
        (TWO, ["Mnth"], {}, 'did you mean "Month"'),
        (TWO, [7], {}, "no table has a column 7"),
        ("<p>Closed", NAMES, {}, "there is no table"),
        ("<table><tr><th>a<th>a<tr><td>1<td>2", ["a"], {}, "use its index, 0 or 1"),
        ("<table><tr>" + "<td colspan=1000>a" * 6, ["a"], {}, "more than 5000 columns"),
    ],
    ids=range(7),
)
def test_errors_name_the_cause(shell, html, paths, options, words):
    outcome = run(shell, html, paths, **options)
    assert outcome.status == 1
    assert words in outcome.err


def test_typed_footnote_marks_and_a_header_that_is_a_table_of_its_own(shell):
    head = "<tr><th>Region[a]<th>Month*<th>Sold [note 2][3]"
    assert rows(shell, f"<table>{head}</table><table>{head}{JAN_ROW}</table>") == [JAN]


def test_spans_may_not_make_more_cells_than_the_limit(shell):
    html = f"<table>{HEAD}<tr><td colspan=1000 rowspan=0>x" + "<tr><td>y" * 50
    assert 'more than 20000 cells; raise the reader\'s "max_cells"' in run(shell, html, max_cells=20000).err


def test_the_limits_on_spans_are_options_and_hold_for_a_page_s_tables_together(shell):
    def outcome(page, **options):
        return shell.run(
            {"reader": {"type": "table", **options}, "imports": {"a": "a"}}, shell.write("t.html", page)
        )

    wide = "<table><tr><th>a<th>b<tr><td>1" + "<td colspan=1000>x" * 6 + "</table>"
    assert 'more than 5000 columns; raise the reader\'s "max_columns"' in outcome(wide).err
    assert outcome(wide, max_columns=7000, max_cells=7000).data == [{"a": "1"}]
    assert '"max_cells"' in outcome(wide * 2, max_columns=7000, max_cells=7000).err


@pytest.mark.parametrize(
    "rest",
    [
        f"</table></div><div><script>scroll()</script><table>{JAN_ROW}{FEB_ROW}</table>",
        f"<th></table><table>{JAN_ROW}{FEB_ROW}</table>",
        f"</table><table><thead><tr><th><th><th><tbody>{JAN_ROW}{FEB_ROW}</table>",
        f"</table><table>{JAN_ROW}</table> <table>{FEB_ROW}</table><p>Legend<table><tr><td>a</table>",
        f"<tr><td>&nbsp;</table><table>{JAN_ROW}{FEB_ROW}</table>",
    ],
    ids=range(5),
)
def test_rows_in_the_tables_after_the_header_s(shell, rest):
    assert rows(shell, f"<div><table>{HEAD}{rest}") == [JAN, FEB]


def test_a_table_with_no_rows_takes_none_that_are_not_its_own(shell):
    assert rows(shell, f"<table>{HEAD}</table><h2>Last year</h2><table>{JAN_ROW}</table>") == []
    assert "has 2 columns for its 3" in run(shell, f"<table>{HEAD}</table><table><tr><td>a<td>b</table>").err


def test_headings_banners_and_footers_that_are_passed_over_are_counted(shell):
    html = f"<table>{HEAD}<tr><th colspan=3>Winter{JAN_ROW}<tr><td colspan=3>Note{HEAD}<tr><td>{FEB_ROW}"
    assert "5 read, 1 written, 4 skipped" in run(shell, html, banners="skip", skip_footer=1).err
