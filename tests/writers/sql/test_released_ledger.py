"""Tables that version 0.1.0 wrote, kept as dumps in which `{folder}` stands for the inputs' folder."""

import json
from decimal import Decimal
from hashlib import sha256
from pathlib import Path

LEDGER = "_scrapeflow_ledger_item"


def restore(db, folder):
    dump = (Path(__file__).parent / "released" / f"{db.name}.sql").read_text()
    db.sql(*dump.replace("{folder}", str(folder)).split(";\n")[:-1])
    # An id is a digest of its entry, which holds the folder.
    for old, entry in db.rows(LEDGER, "id, entry"):
        new = sha256(ascii((json.loads(entry),)).encode()).hexdigest()[:32]
        db.sql(f"UPDATE {LEDGER} SET id = '{new}' WHERE id = '{old}'")


def test_a_run_continues_a_released_ledger(db, shell):
    restore(db, shell.folder)
    inputs = [
        shell.write("done.csv", "sku;price\na;1.50\nb;2\n"),
        shell.write("grown.csv", "sku;price\nc;3\nd;4\n"),
        shell.write("new.csv", "sku;price\ne;5\n"),
    ]
    config = db.config({"sku": ["sku"], "price": ["price", "decimal"]}, {"checkpoint": True})
    for written in (2, 0):
        outcome = shell.run(config, *inputs)
        assert outcome.status == 0, outcome.err
        assert f" {written} written" in outcome.err
        prices = [(sku, Decimal(price)) for sku, price in db.rows()]
        assert prices == [("a", 1.5), ("b", 2), ("c", 3), ("d", 4), ("e", 5)]


def test_a_sync_reads_the_inputs_of_a_released_ledger_again(db, shell):
    restore(db, shell.folder)
    imports = {"sku": ["sku"], "price": ["price", "decimal"]}
    config = db.config(imports, {"checkpoint": True}, mode="sync", key=["sku"], history=True)
    outcome = shell.run(config, shell.write("done.csv", "sku;price\na;1.50\nb;2\n"))
    assert "0 inserted, 0 updated, 2 unchanged, 1 removed" in outcome.err
    assert db.rows(columns="sku") == [("a",), ("b",)]
    assert db.sql("SELECT sku FROM item_history WHERE valid_to IS NOT NULL") == [("c",)]
