"""`learn` on JSON replies, and on the JSON in pages' scripts."""

import json

import pytest


def items(page=0):
    return [
        {
            "id": n,
            "productName": f"Chair number {n}",
            "price": {"amount": n + 0.5, "currency": "EUR"},
            "added": f"2025-03-{n + 10}",
            "zip": f"1011{n}",
            "tags": ["wood", f"t{n}"],
            "sizes": [{"label": "S", "stock": n}],
            "__typename": "Product",
        }
        for n in range(3 * page, 3 * page + 3)
    ]


SECOND = {
    "id": 1,
    "product_name": "Chair number 1",
    "price_amount": 1.5,
    "price_currency": "EUR",
    "added": "2025-03-11",
    "zip": "10111",
    "tags": ["wood", "t1"],
    "sizes": [{"label": "S", "stock": 1}],
}
FACETS = [{"name": name} for name in ("a", "b", "c", "d")]


def nuxt(data):
    """Nuxt writes each value once, and refers to it by its place."""
    table = []

    def add(value):
        table.append(None)
        place = len(table) - 1
        if isinstance(value, dict):
            value = {key: add(own) for key, own in value.items()}
        elif isinstance(value, list):
            value = list(map(add, value))
        table[place] = value
        return place

    add({"data": data})
    return f"<script type=application/json id=__NUXT_DATA__>{json.dumps(table)}</script>"


def flight(props):
    row = "0:" + json.dumps(["$", "div", None, props]) + "\n"
    return f"<script>self.__next_f.push({json.dumps([1, row])})</script>"


INPUTS = {
    "array.json": json.dumps(items()),
    "envelope.json": json.dumps({"facets": FACETS, "data": {"search results": items()}, "total": 3}),
    "store.json": json.dumps({"byId": {f"p{item['id']}": item for item in items()}}),
    "lines.jsonl": "\n".join(map(json.dumps, items())),
    "next.html": "<div id=app></div><script id=__NEXT_DATA__ type=application/json>"
    f"{json.dumps({'props': {'menu': FACETS, 'items': items()}})}</script>",
    "router.html": flight({"items": items()}),
    "nuxt.html": nuxt({"items": items()}),
}


def learnt(shell, name, *options):
    done = shell.command("learn", shell.write(name, INPUTS[name]), *options)
    assert done.status == 0, done.err
    return done.data, shell.run(done.data, name, "-o", "-").data


@pytest.mark.parametrize("name", INPUTS)
def test_the_records_are_found_without_examples(shell, name):
    config, records = learnt(shell, name)
    assert (len(records), records[1], config["key"]) == (3, SECOND, ["id"])
    assert config["imports"]["added"] == ["added", "date"]


@pytest.mark.parametrize("name", INPUTS)
def test_examples_choose_and_name_the_fields(shell, name):
    examples = ["name=Chair number 0", "cost:=0.5", "name=Chair number 2", "cost:=2.5"]
    _, records = learnt(shell, name, *(part for example in examples for part in ("-e", example)))
    assert records == [{"name": f"Chair number {n}", "cost": n + 0.5} for n in range(3)]


def test_an_example_that_is_not_there_is_named(shell):
    done = shell.command("learn", shell.write("a.json", items()), "-e", "n=Chair number 1", "-e", "x=Table")
    assert (done.status, list(done.data["imports"])) == (3, ["n"])
    assert 'can\'t learn "x"' in done.err


def test_one_object_is_one_record(shell):
    done = shell.command("learn", shell.write("a.json", items()[1]))
    assert shell.run(done.data, "a.json", "-o", "-").data == [SECOND]


def by_link(asked):
    page = int(asked.query.get("at", 0))
    return {
        "items": items(page),
        "links": {"self": "/api", "next": f"/api?at={page + 1}" if page < 2 else None},
    }


def by_header(asked):
    page = int(asked.query.get("at", 0))
    return 200, items(page), {"Link": f'</api?at={page + 1}>; rel="next"'} if page < 2 else {}


def by_cursor(asked):
    page = len(asked.query.get("cursor", ""))
    return {"items": items(page), "nextCursor": "x" * (page + 1) if page < 2 else None}


def by_page(asked):
    page = int(asked.query.get("page", 1))
    return {"items": items(page - 1) if page < 4 else [], "page": page, "per_page": 3}


def by_offset(asked):
    offset = int(asked.query.get("offset", 0))
    return {"items": items(offset // 3) if offset < 9 else [], "offset": offset}


@pytest.mark.parametrize("reply", [by_link, by_header, by_cursor, by_page, by_offset])
def test_an_api_is_paged(shell, serve, reply):
    config = shell.command("learn", serve({"/api": reply}).url + "/api").data
    assert [record["id"] for record in shell.run(config, "-o", "-").data] == list(range(9))


def test_a_parameter_that_the_server_ignores_is_not_kept(shell, serve):
    site = serve({"/api": {"items": items(), "page": 1}})
    assert "next" not in shell.command("learn", f"{site.url}/api").data


def test_of_two_keys_with_the_value_of_an_example_the_one_with_just_its_name_wins(shell):
    offers = [{"name": name, "highPrice": 5 + 2 * n, "price": 5 + n} for n, name in enumerate(("Oak", "Ash"))]
    done = shell.command("learn", shell.write("a.json", offers), "-e", "name=Oak", "-e", "price:=5")
    assert shell.run(done.data, "a.json", "-o", "-").data[1] == {"name": "Ash", "price": 6}
