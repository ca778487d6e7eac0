"""`lookup_file`, through the command."""

import gzip

import openpyxl
import pytest

RATES = "Code,Rate\nEUR,1\n USD ,0.92\nUSD,0.92\n,\nTotal,1.92\n"


def config(before=(), after=("decimal",), **arguments):
    lookup = {"lookup_file": {"file": "fx.csv", "key": "Code", "value": "Rate", **arguments}}
    return {"imports": {"rate": ["Currency", *before, lookup, *after]}}


def rates(shell, config, *keys):
    outcome = shell.run(config, shell.write("in.csv", "\n".join(["Currency", *keys])), "-o", "-")
    return [record["rate"] for record in outcome.data]


def test_the_file_is_relative_to_the_config(shell):
    shell.write("job/fx.csv", RATES)
    shell.write("in.csv", "Currency\nUSD\nEUR \n")
    outcome = shell.command(shell.write("job/config.json", config()), "in.csv", "-o", "-")
    assert outcome.data == [{"rate": 0.92}, {"rate": 1}]


def test_a_miss_is_a_bad_record_unless_there_is_a_default(shell):
    shell.write("fx.csv", RATES)
    assert rates(shell, {**config(), "rejects": "bad.jsonl"}, *["EUR"] * 5, "USS") == [1] * 5
    ((code, message),) = [(reject["code"], reject["message"]) for reject in shell.lines("bad.jsonl")]
    assert code == "lookup_miss" and "fx.csv" in message and 'did you mean "USD"' in message
    assert rates(shell, config(default=None), "USD", "JPY") == [0.92, None]
    assert rates(shell, config(default=1.125), "USD", "JPY") == [0.92, 1.125]


def test_keys_take_the_type_of_what_is_looked_up(shell):
    shell.write("fx.csv", "Code;Rate\n007;2,5\n")
    assert rates(shell, config(["int"]), "7") == [2.5]
    shell.write("fx.csv", "Code;Rate\n31.01.2024;3,5\n")
    assert rates(shell, config(["date"]), "2024-01-31") == [3.5]


def test_other_formats_and_reader_options(shell):
    book = openpyxl.Workbook()
    for name, rate in (("Old", 0.5), ("New", 0.75)):
        sheet = book.create_sheet(name)
        sheet.append(["Code", "Rate"])
        sheet.append([840, rate])
    book.save("fx.xlsx")
    assert rates(shell, config(file="fx.xlsx", reader={"sheet": "New"}), "840") == [0.75]
    book["New"].append([826, "#N/A"])
    book.save("fx.xlsx")
    assert "fx.xlsx, line 3" in shell.run(config(file="fx.xlsx", reader={"sheet": "New"}), "in.csv").err
    assert rates(shell, config(file=shell.write("fx.csv.gz", gzip.compress(RATES.encode()))), "USD") == [0.92]
    shell.write("fx.html", "<table><tr><th>Code<th>Rate<tr><td><b>USD</b><td>0.9</table>")
    assert rates(shell, config(file="fx.html"), "USD") == [0.9]
    shell.write("fx.txt", "通貨\t相場\n円\t0.0061\n".encode("cp932"))
    japanese = config(file="fx.txt", key="通貨", value=1, reader={"encoding": "shift_jis"})
    assert rates(shell, japanese, "円") == [0.0061]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "fx.csv: can't read it: No such file"),
        ("Code,Rate\nUSD,0.92\nUSD,0.93\n", "fx.csv, line 3: the key 'USD' has two values"),
        ("Code,Rates\nUSD,0.92\n", 'did you mean "Rates"'),
        ("Code,Rate\nEUR,1\nUSD,0,92\nGBP,1.2\n", "fx.csv, line 3"),
        ("Code,Rate\n", "no row with a key"),
    ],
)
def test_a_bad_file_is_a_config_error(shell, content, message):
    if content:
        shell.write("fx.csv", content)
    outcome = shell.run(config(), shell.write("in.csv", "Currency\nUSD\n"))
    assert outcome.status == 2
    assert "imports.rate[1]" in outcome.err and message in outcome.err


def test_the_file_is_no_output(shell):
    shell.write("fx.csv", RATES)
    outcome = shell.run(config(), shell.write("in.csv", "Currency\nUSD\n"), "-o", "fx.csv")
    assert outcome.status == 2
    assert "both read and written" in outcome.err


def test_to_checkpoints_a_changed_file_is_an_edited_config(shell):
    job = config() | {"checkpoint": True}
    job["writer"] = {
        "type": "sql",
        "url": "sqlite:///out.db",
        "table": "t",
        "key": ["code"],
        "mode": "upsert",
    }
    job["imports"]["code"] = "Currency"
    shell.write("in.csv", "Currency\nUSD\n")
    for content, expected in (
        (RATES, "1 written"),
        (RATES, "0 written"),
        ("Code,Rate\nUSD,2\n", "1 written"),
    ):
        shell.write("fx.csv", content)
        assert expected in shell.run(job, "in.csv").err


@pytest.mark.parametrize(
    ("setting", "mark"), [({"decimal": ","}, "."), ({"locale": "de"}, "."), ({"decimal": "."}, ",")]
)
def test_the_decimal_mark_of_the_inputs_must_fit_the_file(shell, setting, mark):
    shell.write("fx.csv", f"Code;Rate\nGBP;1{mark}175\nUSD;0{mark}92\n")
    outcome = shell.run({**config(), **setting}, shell.write("in.csv", "Currency\nGBP\n"))
    assert outcome.status == 2 and f'{{"decimal": "{mark}"}}' in outcome.err
    assert rates(shell, {**config(after=[{"decimal": mark}]), **setting}, "GBP") == [1.175]
    assert rates(shell, {**config(), "decimal": mark}, "GBP") == [1.175]
