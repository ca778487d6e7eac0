"""Whatever a config or a cell holds, the answer is a result or a message of ours, never a stray exception.

FUZZ=100 runs a hundred times as many cases.
"""

import os
import random
import re
import sqlite3

import pytest

import scrapeflow
from scrapeflow.core.builtins import BUILTINS

SCALE = int(os.environ.get("FUZZ", 1))
STRAY = re.compile(r"\b[A-Z][A-Za-z]*(Error|Exception|Operation)\b: ")
PAGE = (
    '<div class=c><p id=1>£1,5 <b>a</b></p><p>2025-01-31</p><a href=x>{"k": [1]}</a></div><div class=c></div>'
)
PATH_PIECES = [
    *"// / . .. * @id @ p b div css: xpath: [ ] ( ) [1] | , :: ::text ::attr(id) :scope :contains(".split(),
    *"> + $line text() count( string( following-sibling:: 'x' = and $ \\ #a .c".split(),
    " ",
]
PATHS = ["p", "css:.c", "//a", "count(p)", "string(p)", "$index", "$now", "$headers", ".", "p/@id"]
CONSTANTS = [
    None,
    True,
    0,
    -1,
    2,
    1.5,
    "",
    ".",
    "a",
    "(",
    "{}",
    "%Y",
    "p",
    "k",
    [],
    [1, "a"],
    [[1], None],
    {"a": 1},
]
FILTERS = [name for name in BUILTINS["filter"] if name != "ocr"]


def random_chain(chance, depth=0):
    path = chance.choice(
        [
            *PATHS,
            "".join(chance.choices(PATH_PIECES, k=chance.randrange(1, 6))),
            {"value": chance.choice(CONSTANTS)},
            chance.choice(CONSTANTS),
        ]
    )
    if depth < 2 and chance.random() < 0.15:
        path = {chance.choice(["any", "all"]): [random_chain(chance, depth + 1) for _ in range(2)]}
    names = chance.choices(FILTERS, k=chance.randrange(4))
    return [path, *(name if chance.random() < 0.7 else {name: chance.choice(CONSTANTS)} for name in names)]


def random_block(chance):
    block = {"imports": {"x": random_chain(chance)}}
    if chance.random() < 0.3:
        block[chance.choice(["main", "each"])] = chance.choice(["css:.c", "css:p", random_chain(chance)])
    if chance.random() < 0.1:
        block["where"] = [random_chain(chance)]
    return block if chance.random() < 0.8 else {"imports": {"inner": block}}


def test_random_configs(shell):
    chance, strays, succeeded = random.Random(1), [], 0
    shell.write("a.html", PAGE)
    for _ in range(400 * SCALE):
        config = {"reader": "html", **random_block(chance)}
        try:
            list(scrapeflow.records(config, "a.html"))
            succeeded += 1
        except scrapeflow.ScrapeflowError as error:
            strays += [(config, str(error))] * bool(STRAY.search(str(error)))
        except Exception as error:
            strays.append((config, repr(error)))
    assert strays[:8] == []
    assert succeeded > 40 * SCALE


NUMBER_PIECES = [*"0 1 25 000 9999999999 . , - + ( ) ' e E % £ k EUR ² ½ ٣ − /".split(), " ", "\u00a0", "\n"]
DATE_PIECES = [
    *"0 1 04 13 31 99 2025 0000 99999999999 - / . : , T Z + am Jan May Mon UTC EST GMT+ th".split(),
    " ",
]


@pytest.mark.parametrize(
    ("step", "pieces"),
    [
        *((name, NUMBER_PIECES) for name in ("int", "float", "decimal", {"decimal": ","})),
        *(
            (name, DATE_PIECES)
            for name in ("date", "datetime", {"datetime": ["%d.%m.%Y", "%Y%m%d", "epoch_s"]})
        ),
    ],
)
def test_random_cells(shell, step, pieces):
    chance, count = random.Random(2), 1500 * SCALE
    texts = ["".join(chance.choices(pieces, k=chance.randrange(1, 8))) for _ in range(count)]
    config = {
        "rejects": "r.jsonl",
        "timezone": "Europe/Oslo",
        "each": {"value": texts},
        "imports": {"x": [".", step]},
    }
    report = scrapeflow.run({**config, "reader": "html"}, shell.write("a.html", ""), output="out.db")
    assert [(r["value"], r["message"]) for r in shell.lines("r.jsonl") if STRAY.search(r["message"])][
        :8
    ] == []
    assert sqlite3.connect("out.db").execute("select count(*) from records").fetchone() == (report.written,)
    assert report.read == count


def test_csv_split_at_once_equals_csv_read_row_by_row(shell, monkeypatch):
    chance = random.Random(7)
    cells = [
        "a",
        "é",
        "7",
        "",
        " ",
        "\u3000",
        "A",
        '"x;y"',
        '"x""y"',
        '""',
        '""""',
        '"x\ny"',
        '"\r\n"',
        '"x\r"',
    ]
    junk = ['"', ";", "\n", "\r", "\ufeff", "\0", "a;b"]
    for number in range(600 * SCALE):
        end = chance.choice(["\n", "\r\n", "\r"])
        text = end.join(
            ";".join(chance.choices(cells, k=k)) for k in chance.choices([0, 1, 3, *[2] * 12], k=4)
        )
        if chance.random() < 0.3:
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(junk) + text[at:]
        shell.write(f"in/{number:05}.csv", f"a;b{end}{text}{end * chance.randrange(3)}")
    imports = {"a": "a", "b": "b", "line": "$line", "file": "$source"}

    def read(rejects):
        outcome = shell.run({"separator": ";", "rejects": rejects, "imports": imports}, "in", "--jobs", 1)
        return outcome.data, shell.lines(rejects)

    at_once = read("r1.jsonl")
    monkeypatch.setattr("scrapeflow.readers.csv.rows.CsvRows._split_at_once", lambda _: None)
    assert read("r2.jsonl") == at_once
    assert len(at_once[0]) > 600
