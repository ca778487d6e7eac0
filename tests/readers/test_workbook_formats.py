"""What differs between xlsx, xlsb, xls and ods: number formats, size limits, and damage."""

import random
import re
import struct
import zipfile
from pathlib import Path

import olefile
import openpyxl
import pytest

FILES = Path(__file__).parents[1] / "files"
LINKS = '<Relationships><Relationship Id="rId1" Type="{}" Target="{}"/></Relationships>'
KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def archive(name, members):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as file:
        for member, content in members.items():
            file.writestr(member, content)
    return name


def members_of(name):
    with zipfile.ZipFile(name) as file:
        return {member: file.read(member) for member in file.namelist()}


def xlsx(cells, code="General"):
    book = openpyxl.Workbook()
    for place, value in cells.items():
        book.active[place] = value
        book.active[place].number_format = code
    book.save("in.xlsx")
    return "in.xlsx"


def xlsb(cells, code="General"):
    def record(kind, content=b""):
        return (
            bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(content)]) + content
        )

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    rows = b"".join(
        record(0, struct.pack("<I13x", row)) + record(5, struct.pack("<IId", column, 1, value))
        for (row, column), value in cells.items()
    )
    styles = [struct.pack("<HH12x", 0, number) for number in (0, 164)]
    return archive(
        "in.xlsb",
        {
            "_rels/.rels": LINKS.format(f"{KINDS}/officeDocument", "xl/workbook.bin"),
            "xl/_rels/workbook.bin.rels": LINKS.format(f"{KINDS}/worksheet", "worksheets/sheet1.bin"),
            "xl/workbook.bin": record(156, bytes(8) + text("rId1") + text("S")) + record(144) + record(132),
            "xl/styles.bin": record(615, b"\1\0\0\0")
            + record(44, struct.pack("<H", 164) + text(code))
            + record(47, styles[1])
            + record(617, b"\2\0\0\0")
            + b"".join(record(47, style) for style in styles),
            "xl/worksheets/sheet1.bin": record(148, bytes(16))
            + record(145)
            + rows
            + record(146)
            + record(130),
        },
    )


def xls_95(cells, code="General"):
    def record(kind, content=b""):
        return struct.pack("<HH", kind, len(content)) + content

    def start(kind):
        return record(2057, struct.pack("<HH4x", 0x500, kind))

    head = start(5) + record(66, struct.pack("<H", 1251))
    head += record(1054, struct.pack("<HB", 164, len(code)) + code.encode())
    head += b"".join(record(224, struct.pack("<HH12x", 0, number)) for number in (0, 164))
    head += record(133, struct.pack("<IHB", len(head) + 19, 0, 4) + "Лист".encode("cp1251")) + record(10)
    numbers = b"".join(record(515, struct.pack("<HHHd", *place, 1, value)) for place, value in cells.items())
    Path("in.xls").write_bytes((FILES / "codes.xls").read_bytes())
    with olefile.OleFileIO("in.xls", write_mode=True) as container:
        book = head + start(16) + numbers + record(10)
        container.write_stream("Workbook", book.ljust(container.get_size("Workbook"), b"\0"))
    return "in.xls"


def ods(*rows):
    """Each row is its repeats, a cell's attributes, that cell's repeats, and its text."""
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{down}"><table:table-cell {attributes} '
        f'table:number-columns-repeated="{across}"><text:p>{text}</text:p></table:table-cell></table:table-row>'
        for down, attributes, across, text in rows
    )
    members = members_of(FILES / "stock.ods")
    table = f'<table:table table:name="S">{body}</table:table>'.encode()
    members["content.xml"] = re.sub(rb"(?s)<table:table .*</table:table>", table, members["content.xml"])
    return archive("in.ods", members)


TEXT = 'office:value-type="string"'


def run(shell, file, path=0, **options):
    return shell.run({"reader": {"type": "excel", **options}, "imports": {"v": path}}, file)


def column(*arguments, **options):
    return [record["v"] for record in run(*arguments, **options).data]


@pytest.mark.parametrize(
    ("code", "value", "expected"),
    [
        ("00000", 420, "00420"),
        ("00000", 1234567, "1234567"),
        ("00000", 0, "00000"),
        ("00000\\-0000", 12345678, "01234-5678"),
        ("[<=99999]00000;00000\\-0000", 501, "00501"),
        ("[<=99999]00000;00000\\-0000", 5011234, "00501-1234"),
        ('0#" "##" "##', 61234, "06 12 34"),
        ("000\\.000\\-00", 12345, "000.123-45"),
        ('"A;"0000_);[Red]\\(0000\\)', 7, "A;0007"),
        ("\\0#", 171, "0171"),
        ("00000", 2.5, 2.5),
        ("00000", -4, -4),
        ("0", 420, 420),
        ("00.00", 4, 4),
        ("#,##0", 1200, 1200),
        ('0 "kg"', 4, 4),
        ("00%", 1, 1),
    ],
)
def test_a_format_that_adds_zeros_gives_the_text_that_is_shown(shell, code, value, expected):
    assert column(shell, xlsx({"A1": value}, code)) == [expected]
    assert column(shell, xlsb({(0, 0): value}, code)) == [expected]


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_zeros_and_merged_cells_as_libreoffice_saves_them(shell, suffix):
    imports = {name: name for name in ("zip", "plus4", "sku", "qty", "group")} | {"n": ["zip", "int"]}
    assert [list(record.values()) for record in shell.run(imports, FILES / f"codes.{suffix}").data] == [
        ["00420", "01234-5678", "A-0007", 7, "North", 420],
        ["00420", "98765-4321", "A-12345", 1200, "North", 420],
        ["90210", "00000-0501", 2.5, 0, "South", 90210],
    ]


@pytest.mark.parametrize(
    "respell",
    [
        lambda xml: re.sub(rb' r="\w+"', b"", xml),
        lambda xml: re.sub(rb'<c (r="\w+") (s="\d+")', rb"<c \2 \1", xml),
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
    ],
)
def test_xlsx_as_other_writers_spell_it(shell, respell):
    members = members_of(xlsx({"A1": 1, "B1": 2, "A2": 3, "B2": "=A2"}, "000"))
    members["xl/worksheets/Sheet1.xml"] = respell(members.pop("xl/worksheets/sheet1.xml"))
    assert column(shell, archive("other.xlsx", members)) == ["001", "003"]
    assert "line 2, record 1, field v: the cell holds a formula" in run(shell, "other.xlsx", 1).err


def test_long_and_negative_durations_in_ods(shell):
    rows = [
        (1, f'office:value-type="time" office:time-value="{t}"', 1, "")
        for t in ("PT36H05M00S", "-PT06H00M00S")
    ]
    assert column(shell, ods(*rows)) == ["36:05:00", "-6:00:00"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: xlsx({"A1": 1, "XFD1048576": 1}), "more than the 100000000 cells"),
        (
            lambda: xlsx({"A1": 1, "CL1000000": 1}),
            '1000000 rows and 90 columns, more than the reader\'s "max_cells"',
        ),
        (lambda: xlsb({(0, 0): 1, (999_999, 89): 1}), '"max_cells", 10000000'),
        (lambda: ods((1_000_000, TEXT, 90, "x")), '"max_cells", 10000000'),
        (
            lambda: ods((1, TEXT, 1, "x"), (2**40, "", 1, ""), (1, TEXT, 1, "x")),
            "more than the 100000000 cells",
        ),
        (lambda: ods((1_000_000, TEXT, 1, "x" * 10_000)), '"max_bytes"'),
        (lambda: ods((1, TEXT, 1, '<text:s text:c="2000000000"/>')), '"max_bytes"'),
    ],
)
def test_a_small_file_that_would_fill_the_memory_is_refused(shell, make, message):
    assert message in run(shell, make()).err


def test_the_limits_are_options(shell):
    file = xlsx({"A1": 1, "Z9000": 1})
    assert column(shell, file) == [1, None]
    assert '"max_cells", 1000' in run(shell, file, max_cells=1000).err
    assert 'more than 3000 bytes; raise the reader\'s "max_bytes"' in run(shell, file, max_bytes=3000).err
    far = (FILES / "codes.xls").read_bytes().replace(b"\xfd\0\x0a\0\0\0\0\0", b"\xfd\0\x0a\0\xff\xff\xff\0")
    assert (
        '65536 rows and 256 columns, more than the reader\'s "max_cells"'
        in run(shell, shell.write("far.xls", far)).err
    )


def test_empty_cells_to_the_sheet_s_end_count_for_nothing(shell):
    assert column(shell, ods((2, TEXT, 1, "x"), (1_048_574, "", 16_384, ""))) == ["x", "x"]
    assert column(shell, xlsx({"A1": 1, "XFD1048576": None}, "0.0")) == [1]


@pytest.mark.parametrize("suffix", ["xlsx", "xlsb", "xls", "ods"])
def test_damage_is_a_bad_input(shell, suffix):
    made = {"xlsx": lambda: xlsx({"A1": 1, "B2": "x"}, "000"), "xlsb": lambda: xlsb({(0, 0): 1}, "000")}
    whole, chance = made[suffix]() if suffix in made else FILES / f"codes.{suffix}", random.Random(1)

    def spoilt(content):
        content = bytearray(content)
        for _ in range(3 * bool(content)):
            content[chance.randrange(len(content))] = chance.choice(b'\0\xff09<"A')
        return bytes(content)

    for number in range(100):
        name = f"spoilt/{number}.{suffix}"
        shell.write(name, spoilt(Path(whole).read_bytes()))
        if suffix != "xls" and number % 4:
            members = members_of(whole)
            victim = chance.choice(sorted(members))
            archive(name, members | {victim: spoilt(members[victim])})
    assert shell.run({"rejects": "bad.jsonl", "imports": {"v": 0}}, "spoilt").status == 3
    assert [r["message"] for r in shell.lines("bad.jsonl") if re.match(r"\w+Error", r["message"])] == []


def test_a_workbook_from_before_excel_97_keeps_its_zeros(shell):
    assert column(shell, xls_95({(0, 0): 420}, "00000")) == ["00420"]


@pytest.mark.parametrize(("code", "value"), [("yyyy-mm-dd", -400), ("h:mm", -0.25)])
@pytest.mark.parametrize(("save", "place"), [(xlsx, "A1"), (xlsb, (0, 0)), (xls_95, (0, 0))])
def test_a_negative_date_or_time_is_no_time_of_day(shell, save, place, code, value):
    assert "a date before the workbook's calendar" in run(shell, save({place: value}, code)).err


@pytest.mark.parametrize("save", [xlsb, xls_95])
def test_midnight_at_the_end_of_a_day(shell, save):
    assert column(shell, save({(0, 0): 1}, "h:mm")) == ["24:00:00"]


def test_a_formula_that_sums_its_own_column_in_ods(shell):
    number = 'office:value-type="float" office:value="{}"'
    total = number.format(3) + ' table:formula="of:=SUM([.A1:.A2])"'
    file = ods((1, number.format(1), 1, 1), (1, number.format(2), 1, 2), (1, total, 1, 3))
    assert column(shell, file, totals="skip") == [1, 2]
