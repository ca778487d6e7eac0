import json

import pytest

from tests.repair.test_repair_listings import LATER, STOCK


def table(items, *header):
    rows = "".join(f"<tr><td>{code}<td>{name}<td>4.95<td>{price}" for name, price, code in items)
    return f"<table><tr>{''.join(f'<th>{name}' for name in header)}{rows}</table>"


def reply(items, is_new):
    if is_new:
        found = [{"label": name, "cost": {"post": 4.95, "net": float(price)}} for name, price, _ in items]
        return json.dumps({"data": {"hits": found}})
    return json.dumps({"items": [{"name": name, "price": float(price)} for name, price, _ in items]})


def in_page(data):
    return f"<script id=state type=application/json>{data}</script>"


FIELDS = {"name": "name", "price": ["price", "decimal"]}
KINDS = {
    "table": (
        {"reader": "table", "imports": {"name": "Name", "price": ["Price", "decimal"]}},
        lambda items: table(items, "Code", "Name", "Post", "Price"),
        lambda items: table(items, "Nr.", "Artikel", "Porto", "Preis"),
    ),
    "json": (
        {"reader": "json", "each": "items[]", "imports": FIELDS},
        lambda items: reply(items, False),
        lambda items: reply(items, True),
    ),
    "embedded": (
        {"reader": "html", "each": ["css:#state", "one", {"from_json": "items[]"}], "imports": FIELDS},
        lambda items: in_page(reply(items, False)),
        lambda items: in_page(reply(items, True)),
    ),
}


@pytest.mark.parametrize("items", [STOCK, LATER])
@pytest.mark.parametrize("kind", KINDS)
def test_renamed_keys_and_columns(shell, kind, items):
    config, old, new = KINDS[kind]
    wanted = shell.run(config, shell.write("old", old(items))).data
    shell.write("old.json", shell.run(config, shell.write("old", old(STOCK))).data)
    done = shell.command(
        "repair", "config.json", shell.write("new", new(items)), "--from", "old.json", "--write"
    )
    assert done.status == 0, done.err
    assert shell.command("config.json", "new").data == wanted


def test_a_key_that_is_gone(shell):
    config, old, _ = KINDS["json"]
    shell.write("old.json", shell.run(config, shell.write("old", old(STOCK))).data)
    shell.write("new", {"items": [{"name": name, "post": 4.95} for name, _, _ in STOCK]})
    done = shell.command("repair", "config.json", "new", "--from", "old.json")
    assert (done.status, json.loads(done.out)) == (3, config)
    assert 'can\'t repair "price"' in done.err
