import pytest

COLUMNS = {"n": [5, 9], "sku": [1, 4]}
RECORDS = [{"sku": "0042", "n": 7}, {"sku": "Öl", "n": 12345}, {"sku": "C", "n": None}]
BODY = "0042    7\nÖl  12345 not read\nC\n"


def run(shell, content, imports=None, **options):
    config = {"reader": {"type": "fixed", "columns": COLUMNS, **options}}
    return shell.run(
        {**config, "imports": imports or {"sku": "sku", "n": ["n", "int"]}}, shell.write("in.txt", content)
    )


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (BODY, {}),
        ("\ufeff" + BODY.replace("\n", "\r\n\r\n") + "\x1a", {}),
        (BODY.encode("cp850"), {"encoding": "cp850"}),
        (BODY.encode("utf-16"), {}),
        (f"Stock list\n\nSKU     N\n---- ----\n{BODY}\fSKU     N\n", {}),
        (f"Art Menge\n{BODY}Art Menge\n", {"header": True}),
        (f"Art Menge\nNr. Stück\n{BODY}", {"header_rows": 2}),
        (f"HDR 20250301\n{BODY}TRL 3\n", {"skip": 1, "skip_footer": 1}),
    ],
)
def test_files_as_systems_write_them(shell, content, options):
    assert run(shell, content, **options).data == RECORDS


def test_lines_titles_and_indexes(shell):
    found = run(shell, "Stock\nsku     n\nA       1\n", {"line": "$line", "title": "$preamble", "second": 1})
    assert found.data == [{"line": 3, "title": "Stock", "second": "1"}]


def test_columns_that_count_bytes(shell):
    options = {"encoding": "shift_jis", "count": "bytes"}
    assert run(shell, "緑茶    5\n".encode("shift_jis"), **options).data == [{"sku": "緑茶", "n": 5}]
    assert (
        "line 1: a column starts or ends inside"
        in run(shell, "A緑茶   5\n".encode("shift_jis"), **options).err
    )


def test_a_section_may_run_over_columns(shell):
    options = {"columns": {"sku": [1, 4], "name": [5, 16], "n": [17, 19]}, "banners": "section"}
    content = "Garden tools\nA001Trowel        4\nA002Hose\nTea\nB001Sencha        9\n"
    found = run(shell, content, {"section": "$section", "sku": "sku"}, **options).data
    assert [tuple(r.values()) for r in found] == [
        ("Garden tools", "A001"),
        ("Garden tools", "A002"),
        ("Tea", "B001"),
    ]


def test_a_tab_is_refused(shell):
    assert "line 2: the line has a tab" in run(shell, "A       1\nB\t2\n").err


def test_an_empty_file_has_no_records(shell):
    assert "0 read" in run(shell, "\n").err


@pytest.mark.parametrize(
    ("imports", "options", "message"),
    [
        ({"x": "skus"}, {}, 'imports.x: "columns" has no "skus"; did you mean "sku"'),
        ({"x": 2}, {}, '"columns" has 2, numbered from 0'),
        (None, {"columns": {"sku": [0, 4]}}, 'reader.columns: "sku" needs its first and last character'),
        (None, {"columns": {"sku": [4, 1]}}, "first and last character"),
        (None, {"columns": {}}, "name at least one"),
        (None, {"count": "bytes", "encoding": "utf-16"}, "count characters"),
    ],
)
def test_faults_of_the_config(shell, imports, options, message):
    outcome = run(shell, BODY, imports, **options)
    assert outcome.status == 2
    assert message in outcome.err
