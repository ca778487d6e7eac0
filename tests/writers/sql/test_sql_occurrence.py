"""Records without an identity."""

import random
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

EVERYWHERE = pytest.mark.on("sqlite", "postgresql", "mariadb", "other")
BOOKING = {
    "text": ["text"],
    "debit": ["debit", {"decimal": ","}],
    "credit": ["credit", {"decimal": ","}],
}
BOOKING_KEY = ["text", "debit", "credit", "$occurrence"]
TICKET = {"day": [0, "date"], "seat": [1, "int"], "file": ["$source"]}
TICKET_KEY = ["day", "$occurrence"]
DAY = "2025-03-04"


def seats(db):
    return [seat for (seat,) in db.sql("SELECT seat FROM item ORDER BY day, occurrence")]


def run(db, files, top=None, imports=TICKET, **options):
    config = db.config(imports, {"rejects": "bad.jsonl", **(top or {})}, key=TICKET_KEY, **options)
    outcome = db.shell.run(config, *(db.shell.write(name, text) for name, text in files.items()))
    assert outcome.status in (0, 3), outcome.err
    return outcome


@EVERYWHERE
@pytest.mark.parametrize("mode", ["upsert", "ignore"])
def test_the_same_ticket_twice_in_a_statement_imported_twice(db, mode):
    for _ in range(2):
        db.loaded(
            BOOKING, "text;debit;credit\ntram;2,90;\ntram;2,9;\ntram;;2,90\n", mode=mode, key=BOOKING_KEY
        )
        assert db.rows(columns="text, occurrence") == [("tram", 0), ("tram", 0), ("tram", 1)]


def test_under_append_a_statement_is_not_loaded_twice(db):
    db.loaded(BOOKING, "text;debit;credit\ntram;2,90;\n", key=BOOKING_KEY)
    rejects = db.rejects(BOOKING, "text;debit;credit\ntram;2,90;\ntram;2,90;\n", key=BOOKING_KEY)
    assert [(reject["line"], reject["code"]) for reject in rejects] == [(2, "repeated_key")]
    assert db.rows(columns="occurrence") == [(0,), (1,)]


@pytest.mark.on("sqlite")
def test_occurrence_runs_through_a_document_and_starts_again_in_the_next(db, shell):
    files = [shell.write(name, "sku\n" + "a\n" * count) for name, count in [("1.csv", 25_000), ("2.csv", 3)]]
    assert shell.run(db.config("sku", mode="upsert", key=["sku", "$occurrence"]), *files).status == 0
    assert db.sql("SELECT count(*), max(occurrence) FROM item") == [(25_000, 24_999)]


@EVERYWHERE
@pytest.mark.parametrize("mode", ["append", "ignore", "upsert"])
def test_a_reject_with_a_readable_key_keeps_its_number(db, mode):
    run(db, {"a.csv": f"{DAY};one\n{DAY};2\n{DAY};3\n"}, mode=mode)
    assert db.rows(columns="occurrence, seat") == [(1, 2), (2, 3)]
    for _ in range(2):
        run(db, {"b.csv": f"{DAY};1\n{DAY};two\n{DAY};3\n"}, mode=mode)
        assert db.rows(columns="occurrence, seat") == [(0, 1), (1, 2), (2, 3)]


@pytest.mark.on("sqlite")
@pytest.mark.parametrize("mode", ["append", "ignore", "upsert", "replace"])
def test_an_unreadable_key_refuses_the_later_records_that_may_share_it(db, mode):
    imports = {"text": "text", "fee": ["fee", "decimal"], "who": "who"}
    options = {"mode": mode, "key": ["text", "fee", "$occurrence"]}
    text = "text;fee;who\ntram;2.5;Ada\ntram;{};Bo\nbus;2.5;Cy\ntram;2.5;Di\n"
    rejects = db.rejects(imports, text.format("##"), **options)
    assert [(r["line"], r["code"] == "unknown_occurrence") for r in rejects] == [(3, False), (5, True)]
    assert db.rows(columns="who, occurrence") == [("Ada", 0), ("Cy", 0)]
    for fee in ("2.50", "##")[: 1 if mode == "replace" else 2]:
        db.load(imports, text.format(fee), {"rejects": "bad.jsonl"}, **options)
        assert db.rows(columns="who, occurrence") == [("Ada", 0), ("Bo", 1), ("Cy", 0), ("Di", 2)]


@pytest.mark.on("sqlite")
def test_an_unreadable_key_has_no_bearing_on_the_next_document(db):
    run(db, {"a.csv": f"{DAY};1\nMonday;2\n", "b.csv": f"{DAY};1\n{DAY};2\n"}, mode="ignore")
    assert (seats(db), len(db.shell.lines("bad.jsonl"))) == ([1, 2], 1)


@pytest.mark.on("sqlite")
def test_a_key_in_a_nested_block_is_readable(db):
    imports = {"trip": {"imports": {"line": ["@id", "one"]}}, "seat": [".", "one", "int"]}
    db.rejects(imports, "<p id=x>one<p id=x>2", {"each": "css:p"}, key=["trip_line", "$occurrence"])
    assert db.rows() == [("x", 2, 1)]


@pytest.mark.on("sqlite")
@pytest.mark.parametrize("first", [f"{DAY};1;surplus", "Monday;one"], ids=["ragged", "two faults"])
def test_a_key_that_could_not_be_read_is_not_taken_for_null(db, first):
    imports = {"seat": ["seat", "int"], "day": ["day", "date"]}
    run(db, {"a.csv": f"day;seat\n{DAY};1\n{DAY};2\n"}, imports=imports, mode="upsert")
    run(db, {"b.csv": f"day;seat\n{first}\n{DAY};2\n"}, imports=imports, mode="upsert")
    assert (seats(db), db.shell.lines("bad.jsonl")[1]["code"]) == ([1, 2], "unknown_occurrence")


@pytest.mark.on("sqlite")
@pytest.mark.parametrize(("day", "rejects"), [("str", 1), ("Annotated[str, AfterValidator(str.upper)]", 2)])
def test_a_key_that_a_model_would_have_altered_is_not_known(db, day, rejects):
    db.shell.write(
        "rules.py",
        "from typing import Annotated\nfrom pydantic import AfterValidator, PositiveInt\n"
        f"import scrapeflow\nclass Ticket(scrapeflow.Result):\n    day: {day}\n    seat: PositiveInt\n",
    )
    for first in (1, -1):
        files, top = {"a.csv": f"mon;{first}\nmon;2\n"}, {"result": "rules.py:Ticket"}
        run(db, files, top, {"day": [0], "seat": [1, "int"]}, mode="upsert")
    assert (seats(db), len(db.shell.lines("bad.jsonl"))) == ([1, 2], rejects)


@pytest.mark.on("sqlite")
def test_a_batch_of_nothing_but_rejects_keeps_their_numbers(db):
    run(db, {"a.csv": f"{DAY};1\n" + f"{DAY};a seat with no number\n" * 25_000 + f"{DAY};2\n"})
    assert db.rows(columns="occurrence, seat") == [(0, 1), (25_001, 2)]


def test_under_append_the_stored_twins_are_the_rejects(db):
    run(db, {"a.csv": f"{DAY};1\n"})
    run(db, {"b.csv": f"{DAY};1\n{DAY};2\n"})
    assert [(r["line"], r["code"]) for r in db.shell.lines("bad.jsonl")] == [(1, "repeated_key")]
    assert seats(db) == [1, 2]


def test_a_twin_that_has_changed_is_still_ignored(db):
    run(db, {"a.csv": f"{DAY};1\n{DAY};2\n"}, mode="ignore")
    run(db, {"b.csv": f"{DAY};7\n{DAY};2\n{DAY};3\n"}, mode="ignore")
    assert seats(db) == [1, 2, 3]


def test_twins_may_stand_batches_apart(db):
    others = "".join(f"2024-01-{1 + n % 28:02};{n}\n" for n in range(60_000))
    run(db, {"a.csv": f"{DAY};one\n{others}{DAY};-2\n"}, mode="ignore")
    outcome = run(db, {"b.csv": f"{DAY};-1\n{others}{DAY};-2\n"}, mode="ignore")
    assert "60001 unchanged" in outcome.err
    assert seats(db)[60_000:] == [-1, -2]


@pytest.mark.on("postgresql")
def test_a_twin_that_the_database_refuses_leaves_the_others_in_order(db):
    db.sql("CREATE TYPE seat AS ENUM ('1', '2')", "CREATE TABLE item (day date, seat seat, occurrence int)")
    imports = {"day": [0, "date"], "seat": [1]}
    run(db, {"a.csv": f"{DAY};1\n{DAY};3\n{DAY};2\n"}, imports=imports, mode="ignore")
    assert db.rows(columns="occurrence, seat") == [(0, "1"), (2, "2")]
    assert [reject["line"] for reject in db.shell.lines("bad.jsonl")] == [2]


@pytest.mark.parametrize("runs", [1, 6])
def test_ever_fuller_exports_give_each_record_once(db, runs):
    chance = random.Random(runs)
    records = [(chance.choice(["", DAY, "2025-03-05", "2025-03-06"]), chance.randrange(9)) for _ in range(60)]
    texts = ["".join("{};{}\n".format(*records[n]) for n in range(end)) for end in range(2, 61, 2)]
    files = [(f"{number:02}.csv", text) for number, text in enumerate(texts)]
    for start in range(0, 30, 30 // runs):
        run(db, dict(files[start : start + 30 // runs]), mode="ignore")
    assert Counter((str(day or ""), seat) for day, seat in db.rows(columns="day, seat")) == Counter(records)


def test_an_input_that_has_grown_is_counted_from_its_start(db):
    text = f"{DAY};1\n{DAY};one\n"
    assert run(db, {"a.csv": text}, {"checkpoint": True}).status == 3
    for number in (2, 3):
        text += f"{DAY};{number}\n"
        outcome = run(db, {"a.csv": text}, {"checkpoint": True})
        assert outcome.err.startswith("1 read, 1 written, 0 skipped, 0 rejected")
    assert db.rows(columns="occurrence, seat") == [(0, 1), (2, 2), (3, 3)]
    assert len(db.shell.lines("bad.jsonl")) == 1


@pytest.mark.on("sqlite")
@pytest.mark.parametrize("mode", ["append", "ignore", "upsert"])
def test_a_page_that_was_cut_short_is_counted_from_its_start(db, shell, mode):
    shell.write("list.html", "".join(f"<a href={shell.write(f'{n}.html', f'<b>{n}')}></a>" for n in range(4)))
    imports = {
        "day": {"value": DAY},
        "page": {"follow": ".", "inline": True, "imports": {"seat": ["b", "one", "int"]}},
    }
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=shell.folder)
    ) as site:
        threading.Thread(target=site.serve_forever, args=(0.005,)).start()
        try:
            top = {"start": f"http://127.0.0.1:{site.server_port}/list.html", "each": "a", "checkpoint": True}
            run(db, {}, {**top, "max_requests": 3}, imports, mode=mode)
            assert seats(db) == [0, 1]
            assert run(db, {}, top, imports, mode=mode).status == 0
        finally:
            site.shutdown()
    assert seats(db) == [0, 1, 2, 3]


@pytest.mark.parametrize("key", [["text"], ["text", "fee"]])
def test_a_reject_does_not_move_an_upsert_onto_another_twins_row(db, key):
    imports = {"text": "text", "fee": ["fee", "decimal"], "balance": ["balance", "int"]}
    options = {"mode": "upsert", "key": [*key, "$occurrence"]}
    db.loaded(imports, "text;fee;balance\ntram;2.5;10\ntram;2.5;20\n", **options)
    later = "text;fee;balance\nbus;1;?\ntram;2.5;?\ntram;2.5;21\ntram;2.5;30\n"
    assert db.load(imports, later, {"rejects": "r.jsonl"}, **options).status == 3
    assert sorted(db.rows("item", "occurrence, balance")) == [(0, 10), (1, 21), (2, 30)]
