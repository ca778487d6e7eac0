import json

import pytest


def flight_page(payload, chunk=25):
    pieces = [payload[at : at + chunk] for at in range(0, len(payload), chunk)]
    pushes = "".join(f"<script>self.__next_f.push({json.dumps([1, piece])})</script>" for piece in pieces)
    start = "(self.__next_f=self.__next_f||[]).push([0]);self.__next_f.push([2,null])"
    return f"<p>x</p><script>{start}</script>{pushes}"


def nuxt_page(entries, attributes=""):
    return f'<p>x</p><script id="__NUXT_DATA__" {attributes}>{json.dumps(entries)}</script>'


def run(shell, html, step, **keys):
    return shell.run({"imports": {"v": [".", "one", step]}, **keys}, shell.write("in.html", html))


TEXT = "$1 größe ✓\nself.__next_f.push([1,2])"
SHOP = (
    ':HL["/a.css","style"]\n1:I[42,["a.js"],"Grid"]\n'
    f"2:T{len(TEXT.encode()):x},{TEXT}"
    '0:["$","main",null,{"children":["$La","$Lb"]}]\n'
    'a:["$","$L1",null,{"products":[{"name":"机","price":"$$5","text":"$2","brand":{"n":"Acme"}},'
    '{"name":"Lamp","price":"$undefined","text":"$D2024-01-02T00:00:00.000Z","brand":"$a:props:products:0:brand"}]}]\n'
    'b:["$","$L1",null,{"later":"$@c","sizes":"$Qd","tags":"$We","id":"$n12345678901234567890","score":"$NaN"}]\n'
    'c:{"n":7}\nd:[["s",1],[2,"$c"]]\ne:["a"]\nf:{"alone":true}\n'
)


def test_flight_gives_records_with_their_references_resolved(shell):
    imports = {"name": "name", "price": "price", "text": "text", "brand": "brand.n"}
    config = {"each": [".", {"from_flight": "[].products[]"}], "imports": imports}
    assert shell.run(config, shell.write("in.html", flight_page(SHOP))).data == [
        {"name": "机", "price": "$5", "text": TEXT, "brand": "Acme"},
        {"name": "Lamp", "price": None, "text": "2024-01-02T00:00:00.000Z", "brand": "Acme"},
    ]


def test_flight_values_that_json_lacks(shell):
    path = "[[?later].[later, sizes, tags, id] | [0], [?alone]]"
    assert run(shell, flight_page(SHOP), {"from_flight": path}).data["v"] == [
        [{"n": 7}, {"s": 1, "2": {"n": 7}}, ["a"], 12345678901234567890],
        [{"alone": True}],
    ]
    assert "NaN" in run(shell, flight_page(SHOP), {"from_flight": "[].score"}).err


def test_payloads_as_text(shell):
    chains = {
        "next": ["next", {"from_flight": "[].later.n"}],
        "nuxt": ["to_string(nuxt)", {"from_nuxt": "a"}],
    }
    path = shell.write("in.json", {"next": SHOP, "nuxt": [{"a": 1}, "x"]})
    assert shell.run(chains, path).data == {"next": [7], "nuxt": "x"}


def test_nuxt_gives_values_in_place_of_positions(shell):
    entries = [
        ["ShallowReactive", 1],
        {"data": 2},
        [3, 3, 10],
        {"name": 4, "price": 5, "added": 6, "sizes": 7, "none": -1, "count": 8, "tags": 11, "bare": 12},
        "机",
        9.5,
        ["Date", "2024-01-02T00:00:00.000Z"],
        ["Map", 4, 5],
        ["EmptyRef", 9],
        "0",
        {"name": 4, "price": -3},
        ["Set", 4],
        ["null", "a", 13],
        ["BigInt", "-12"],
    ]
    assert run(shell, nuxt_page(entries), {"from_nuxt": "data[1]"}).data["v"] == {
        "name": "机",
        "price": 9.5,
        "added": "2024-01-02T00:00:00.000Z",
        "sizes": {"机": 9.5},
        "none": None,
        "count": 0,
        "tags": ["机"],
        "bare": {"a": -12},
    }
    assert "NaN" in run(shell, nuxt_page(entries), {"from_nuxt": "data[2].price"}).err


DOUBLING_ROWS = "".join(f'{n:x}:{{"a":"${n + 1:x}","b":"${n + 1:x}"}}\n' for n in range(40)) + '28:"x"\n'


@pytest.mark.parametrize(
    ("html", "name", "message"),
    [
        (flight_page('0:{"a":"$L5"}\n'), "from_flight", 'refers to "$L5", which it lacks'),
        (flight_page('0:{"a":"$1:x"}\n1:{}\n'), "from_flight", 'refers to "$1:x", which it lacks'),
        (flight_page('0:{"a":"$1"}\n1:{"b":"$0"}\n'), "from_flight", 'circular reference to "$0"'),
        (flight_page('0:{"a":"$1:x"}\n1:"$2"\n2:"$1"\n'), "from_flight", 'circular reference to "$2"'),
        (flight_page("1:Tff,short"), "from_flight", "cut short in row 1"),
        (flight_page('1:{"a":'), "from_flight", "row 1 of the Next.js payload: not valid JSON"),
        (flight_page('0:{"a":"$1"}\n1:E{"digest":"7"}\n'), "from_flight", "an error of the server"),
        ('<p><script>self.__next_f.push([1,"0:', "from_flight", "malformed or cut short"),
        (flight_page(DOUBLING_ROWS), "from_flight", "expands to more than"),
        ("<p>x</p>", "from_flight", "no Next.js App Router payload"),
        (nuxt_page([{"a": 5}]), "from_nuxt", "refers to entry 5, which it lacks"),
        (nuxt_page([{"a": 1}, {"b": 1}]), "from_nuxt", "circular reference to entry 1"),
        (nuxt_page([{"a": "x"}]), "from_nuxt", "in place of a reference"),
        (nuxt_page([{"a": 1}, ["Money", 2], 3]), "from_nuxt", "the type Money"),
        (nuxt_page([[n + 1, n + 1] for n in range(40)] + ["x"]), "from_nuxt", "expands to more than"),
        (nuxt_page([[n + 1] for n in range(5000)] + ["x"]), "from_nuxt", "nested more than 200 levels"),
        (nuxt_page([{"state": 1}, {}], 'data-src="/_payload.json"'), "from_nuxt", "data in /_payload.json"),
        ("<p>x</p>", "from_nuxt", "no Nuxt 3 payload"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_payload_is_a_bad_record(shell, html, name, message):
    outcome = run(shell, html, name)
    assert outcome.status != 0
    assert message in outcome.err
