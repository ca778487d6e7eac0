import json

import pytest

from tests.repair.test_repair_listings import LATER, STOCK, new_page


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


COLUMNS = {"code": "Code", "name": ["Name", "upper"], "price": [3, "decimal"]}
TABLE_CONFIGS = {
    "plain": {"reader": "table", "imports": COLUMNS},
    "short": {"reader": {"type": "table", "table": "css:table"}, "get": COLUMNS},
    "in a base": {"extends": "base.json"},
}


@pytest.mark.parametrize("items", [STOCK, LATER])
@pytest.mark.parametrize("kind", TABLE_CONFIGS)
def test_a_table_has_become_cards(shell, kind, items):
    config, old = TABLE_CONFIGS[kind], KINDS["table"][1]
    shell.write("base.json", TABLE_CONFIGS["plain"])
    wanted = shell.run(config, shell.write("old", old(items))).data
    shell.write("old.json", shell.run(config, shell.write("old", old(STOCK))).data)
    page = shell.write("new", new_page(items))
    done = shell.command("repair", "config.json", page, "--from", "old.json", "--write")
    assert (done.status, shell.command("config.json", page).data) == (0, wanted), done.err


def test_the_html_reader_gets_the_options_of_the_table_as_typed(shell):
    config = {
        "params": {"site": "https://shop.example/"},
        "reader": {"type": "table", "base_url": "${site}", "max_columns": 9},
        "imports": COLUMNS,
    }
    shell.write("old.json", shell.run(config, shell.write("old", KINDS["table"][1](STOCK))).data)
    done = shell.command("repair", "config.json", shell.write("new", new_page(STOCK)), "--from", "old.json")
    assert done.data["reader"] == {"type": "html", "base_url": "${site}"}


def test_a_table_that_has_lost_one_column_stays_a_table(shell):
    config = TABLE_CONFIGS["plain"]
    page = KINDS["table"][1](STOCK)
    shell.write("old.json", shell.run(config, shell.write("old", page)).data)
    page = shell.write("new", page.replace("<th>Code", "<th>Shelf").replace("A-100", "left, no. "))
    done = shell.command("repair", "config.json", page, "--from", "old.json")
    assert (done.status, done.data) == (3, config)


def test_the_next_link_below_a_table(shell, serve):
    config, old, new = KINDS["table"]
    site = serve({"/": old(STOCK) + "<a class=next href=/?page=2>Next</a>", "/?page=2": old(LATER)})
    wanted = shell.run(config | {"start": site.url + "/", "next": "a.next"}).data
    site.pages |= {"/": new(STOCK) + "<a rel=next href=/?page=2>Weiter</a>", "/?page=2": new(LATER)}
    done = shell.command("repair", "config.json", "--from", shell.write("old.json", wanted), "--write")
    assert (done.status, shell.command("config.json").data, len(wanted)) == (0, wanted, 11), done.err


@pytest.mark.parametrize("form", ["{} March 2026", "03/{}/2026"])
def test_a_renamed_column_writes_its_dates_in_another_way(shell, form):
    def days(form, *header):
        return table([(name, form.format(13 + n), code) for n, (name, _, code) in enumerate(STOCK)], *header)

    config = {"reader": "table", "imports": {"name": "Name", "day": ["Added", {"date": "%d/%m/%Y"}]}}
    wanted = shell.run(config, shell.write("old", days("{}/03/2026", "Code", "Name", "Post", "Added"))).data
    page = shell.write("new", days(form, "Code", "Name", "Post", "Since"))
    done = shell.command("repair", "config.json", page, "--from", shell.write("old.json", wanted), "--write")
    assert (done.status, shell.command("config.json", page).data) == (0, wanted), done.err


@pytest.mark.parametrize("items", [STOCK, LATER])
def test_the_json_in_a_page_has_become_cards(shell, items):
    config, old, _ = KINDS["embedded"]
    wanted = shell.run(config, shell.write("old", old(items))).data
    shell.write("old.json", shell.run(config, shell.write("old", old(STOCK))).data)
    page = shell.write("new", new_page(items))
    done = shell.command("repair", "config.json", page, "--from", "old.json", "--write")
    assert (done.status, shell.command("config.json", page).data) == (0, wanted), done.err


def test_earlier_records_rule_out_a_key_with_other_numbers(shell):
    config, old, _ = KINDS["json"]
    shell.write("old.json", shell.run(config, shell.write("old", old(STOCK))).data)
    shell.write("new", {"items": [{"name": row[0], "id": 101 + 20 * n} for n, row in enumerate(STOCK)]})
    done = shell.command("repair", "config.json", "new", "--from", "old.json")
    assert (done.status, done.data) == (3, config)


def test_a_run_that_misses_a_column_names_repair(shell):
    config, _, new = KINDS["table"]
    assert "`scrapeflow repair " in shell.run(config, shell.write("new", new(STOCK))).err
