import pytest

# For each format: a document that is so many levels deep, the config that reads it, and its parser's most.
FORMATS = {
    "json": (lambda n: '{"a":' * n + '"[[["' + "}" * n, ["type(@)"], 900),
    "jsonl": (lambda n: "1\n" + "[" * n + "]" * n, ["type(@)"], 900),
    "xml": (lambda n: "<a><b/>" * (n - 1) + "<a/>" + "</a>" * (n - 1), ["count(*)"], 2048),
    # With <html>, <body> and <p>.
    "md": (lambda n: ">" * (n - 3) + " x", ["count(*)"], 511),
    "html": (
        lambda n: "<script>a = " + "{a:" * n + "1" + "}" * n + "</script>",
        ["css:script", "one", {"from_js": "type(@)"}],
        300,
    ),
}


def run(shell, suffix, levels, **limits):
    document, chain, _ = FORMATS[suffix]
    config = {"limits": limits, "imports": {"v": chain}}
    return shell.run(config, shell.write(f"in.{suffix}", document(levels)))


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_configured_limit_is_exact(shell, suffix):
    assert run(shell, suffix, 20, nesting=20).status == 0
    assert 'more than 20 levels deep; raise "nesting"' in run(shell, suffix, 21, nesting=20).err


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_parser_s_own_limit_is_reached_and_named(shell, suffix):
    most = FORMATS[suffix][2]
    # The test runner's own calls count against Python's recursion limit too.
    assert run(shell, suffix, most - 5).status == 0
    assert f"more than {most} levels deep, the most that its parser takes" in run(shell, suffix, 200_000).err


def test_a_line_that_is_too_deep_is_one_bad_record(shell):
    config = {"limits": {"nesting": 2}, "rejects": "bad.jsonl", "imports": {"a": "a"}}
    file = shell.write("in.jsonl", '{"a": [1]}\n{"a": [[2]]}\n{"a"\n{"a": 3}')
    assert shell.run(config, file).data == [{"a": [1]}, {"a": 3}]
    assert [(r["line"], r["code"]) for r in shell.lines("bad.jsonl")] == [(2, "too_large"), (3, "bad_json")]
