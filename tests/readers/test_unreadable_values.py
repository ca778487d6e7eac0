"""A flaw in one value costs the records that read it, and no others."""

import json

import pytest

from scrapeflow.readers.json import arrays

FLAWS = [
    ('"v": NaN', "no NaN"),
    ('"v": [1, -Infinity]', "no NaN"),
    ('"v": "cut \\ud83d"', "half of a character"),
    ('"v": {"w": ["\\uDE00 left"]}', "half of a character"),
    ('"v": 1, "v": 2', "repeated"),
    ('"v": "a", "note": "\\u003a", "v": "b"', "repeated"),
]
FORMS = {
    "in.json": ("[%s,%s]", "[*]"),
    "in.jsonl": ("%s\n%s\n", None),
    "in.html": ("<script>[%s,%s]</script>", ["//script", {"from_json": "[*]"}]),
}


def run(shell, name, member, imports):
    form, each = FORMS[name]
    shell.write(name, form % (f'{{"id": 1, {member}}}', '{"id": 2, "v": null}'))
    config = {"imports": imports, "rejects": "bad.jsonl"} | ({"each": each} if each else {})
    return shell.run(config, name)


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(("member", "words"), FLAWS)
def test_a_flaw_in_json_matters_only_where_it_is_read(shell, name, member, words):
    outcome = run(shell, name, member, {"id": "id"})
    assert (outcome.status, outcome.data) == (0, [{"id": 1}, {"id": 2}])
    assert run(shell, name, member, {"id": "id", "v": "v"}).data == [{"id": 2, "v": None}]
    assert words in shell.read("bad.jsonl")


@pytest.mark.parametrize(
    "chain",
    ["v.w", "v[0]", "@", "v > `1`", "to_string(@)", "[v][?@ > `1`]", ["v", "int"], ["v", "from_json"]],
)
def test_no_path_turns_a_flaw_into_null(shell, chain):
    outcome = run(shell, "in.jsonl", '"v": NaN', {"id": "id", "v": chain})
    assert [record["id"] for record in outcome.data] == [2]
    assert "no NaN" in shell.read("bad.jsonl")


def test_a_key_repeated_with_the_same_value_reads(shell):
    assert run(shell, "in.json", '"v": "a:b", "v": "a:b"', {"v": "v"}).data[0] == {"v": "a:b"}


def test_a_streamed_array_has_the_same_rules(shell, monkeypatch):
    monkeypatch.setattr(arrays, "_ARRAY_WITHIN", 100)
    rows = ",".join(f'{{"id": {n}, "v": NaN, "w": "NaN \\ud83d", "x": "NaN"}}' for n in range(40_000))
    config = {"each": "rows[*]", "imports": {"id": "id", "x": "x"}}
    file = shell.write("in.json", f'{{"mean": NaN, "rows": [{rows}], "most": Infinity}}')
    assert shell.run(config, file, "--jobs", "1").data == [{"id": n, "x": "NaN"} for n in range(40_000)]
    outcome = shell.run(config, shell.write("in.json", f'{{"rows": [{rows}], "rows": []}}'), "--jobs", "1")
    assert outcome.status == 1
    assert '"rows" is repeated' in outcome.err


@pytest.mark.parametrize("each", ["rows[*]", "rows[]", "rows[?id]"])
def test_a_projection_refuses_an_object(shell, each):
    files = shell.write("a.json", {"rows": [{"id": 1}]}), shell.write("b.json", {"rows": {"id": 2}})
    outcome = shell.run({"each": each, "imports": {"id": "id"}}, *files)
    assert outcome.status == 1
    assert "b.json" in outcome.err
    assert "to_array" in outcome.err


@pytest.mark.parametrize("each", ["rows", "to_array(rows)[*]", "rows[*] || [rows]"])
def test_ways_to_read_an_object_or_a_list(shell, each):
    files = shell.write("a.json", {"rows": [{"id": 1}]}), shell.write("b.json", {"rows": {"id": 2}})
    assert shell.run({"each": each, "imports": {"id": "id"}}, *files).data == [{"id": 1}, {"id": 2}]


@pytest.mark.parametrize("flaw", ["NaN", "-Infinity", "'cut \\ud83d'"])
def test_a_scripts_literal_has_the_same_rules(shell, flaw):
    file = shell.write("in.html", f"<script>var item = {{id: 1, v: {flaw}}};</script>")
    assert shell.run({"id": ["//script", "one", {"from_js": "id"}]}, file).data == {"id": 1}
    assert shell.run({"v": ["//script", "one", {"from_js": "v"}]}, file).status == 1


@pytest.mark.parametrize(
    "block",
    [
        '{"@type": "Book", "name": "Ann\'s\n\t// book,]"};',
        '{"@type": "Book", "name": "Ann\\\'s\n\t// book,]", "tags": ["a",],\n}',
        '<!--\n{"@type": "Book", // the kind\n /* and */ "name": "Ann\'s\\n\\t// book,]"};\n-->',
    ],
)
def test_sloppy_json_ld_reads(shell, block):
    file = shell.write("in.html", f'<script type="application/ld+json">{block}</script>')
    chain = [".", {"json_ld": {"type": "Book", "path": "name"}}, "one"]
    assert shell.run({"v": chain}, file).data == {"v": "Ann's\n\t// book,]"}


PAGES = {
    "utf-8": b"<li id=a>G\xf6ran 1<li id=b>Bo 2<!-- \xa9 -->",
    "shift_jis": b"<li id=a>\x93\x8c\x81 1<li id=b>Bo 2",
    "windows-1253": b"<li id=a>\xe1\xd2 1<li id=b>Bo 2",
}


@pytest.mark.parametrize("charset", PAGES)
@pytest.mark.parametrize("chain", [[".", "one"], ["text()", "one"], [".", "one", {"regex": r"\w+"}]])
def test_undecodable_bytes_spoil_the_value_that_holds_them(shell, charset, chain):
    file = shell.write("in.html", f"<meta charset={charset}>".encode() + PAGES[charset])
    config = {"each": "//li", "imports": {"id": ["@id", "one"], "v": chain}, "rejects": "bad.jsonl"}
    assert [record["id"] for record in shell.run(config, file).data] == ["b"]
    assert '"encoding"' in json.loads(shell.read("bad.jsonl"))["message"]
    assert len(shell.run(config | {"imports": {"id": [".", "one", "attrib_id"]}}, file).data) == 2
    accepting = {"reader": {"type": "html", "encoding_errors": "replace"}}
    assert len(shell.run(config | accepting, file).data) == 2


def test_a_page_may_hold_the_replacement_character_itself(shell):
    assert shell.run({"v": "p"}, shell.write("in.html", "<p>\ufffd &#xFFFD;")).data == {
        "v": ["\ufffd \ufffd"]
    }


@pytest.mark.parametrize(
    ("charset", "content", "text"),
    [
        ("gbk", b"\x80\x81\x30\x81\x30", "€\x80"),
        ("euc-jp", b"\xad\xa2\xa1\xc1", "②\uff5e"),
        ("big5", b"\xa3\xe1", "€"),
    ],
)
def test_a_named_charset_has_the_browsers_decoder(shell, charset, content, text):
    config = {"reader": {"type": "html", "encoding": charset}, "imports": {"v": "p"}}
    assert shell.run(config, shell.write("in.html", b"<p>" + content)).data == {"v": [text]}


def test_a_literal_that_would_be_rounded_is_refused(shell):
    file = shell.write("in.json", '{"v": 0.12345678901234567891}')
    assert "to_number" in shell.run({"same": "v == `0.12345678901234567891`"}, file).err
    assert shell.run({"same": "v == to_number('0.12345678901234567891')"}, file).data == {"same": True}


@pytest.mark.parametrize(("member", "words"), [('"v": "a\\u0001"', "control"), ('"v": NaN', "no NaN")])
def test_xquery_refuses_what_it_would_alter(shell, member, words):
    pytest.importorskip("saxonche")
    assert run(shell, "in.json", member, {"id": "id", "v": "xquery:?v"}).data[0]["id"] == 2
    assert words in shell.read("bad.jsonl")


def test_query_refuses_nan_in_forgiving_json(shell):
    outcome = shell.command(
        "query", shell.write("in.txt", "{v: NaN}"), "--input-format", "json", "-e", "$json"
    )
    assert outcome.status == 1
    assert "no NaN" in outcome.err
