"""Only a run that saw everything may replace an output."""

import sqlite3

import pytest

WRITERS = {
    "out.jsonl": {"type": "jsonl", "file": "out.jsonl"},
    "out.db": {"type": "sql", "url": "sqlite:///out.db"},
    "out.parquet": {"type": "parquet", "file": "out.parquet"},
}


@pytest.fixture(params=WRITERS)
def config(request):
    writer = WRITERS[request.param] | {"mode": "replace"}
    return {"writer": writer, "rejects": "bad.jsonl", "imports": {"n": ["n", "int"]}}


def content(shell, config):
    if file := config["writer"].get("file"):
        return (shell.folder / file).read_bytes()
    return sqlite3.connect("out.db").execute("select * from config").fetchall()


@pytest.mark.parametrize(
    ("arguments", "keys", "cause"),
    [
        (["a.csv", "gone.csv"], {}, "gone.csv"),
        (["a.csv", "other.csv"], {}, "other.csv"),
        (["a.csv", "--limit", 1], {}, "--limit"),
        (["header.csv"], {}, "min_records"),
        (["footer.csv"], {"reader": {"type": "csv", "skip_footer": 1}}, "min_records"),
    ],
)
def test_a_run_with_a_gap_changes_nothing(shell, config, arguments, keys, cause):
    shell.write("a.csv", "n\n1\n2\n"), shell.write("other.csv", "m\n3\n")
    shell.write("header.csv", "n\n"), shell.write("footer.csv", "n\nThe end\n")
    shell.run(config, shell.write("old.csv", "n\n7\n8\n9\n"))
    old = content(shell, config)
    outcome = shell.run(config | keys, *arguments)
    assert (outcome.status, cause in outcome.err, content(shell, config)) == (1, True, old)


@pytest.mark.parametrize(
    ("arguments", "keys"),
    [
        (["a.csv", "--limit", 5], {}),
        (["header.csv"], {"expect": {"min_records": 0}}),
        (["a.csv"], {"where": [["n", {"matches": "none"}]]}),
    ],
)
def test_a_run_without_a_gap_replaces(shell, config, arguments, keys):
    shell.write("a.csv", "n\n1\n2\n"), shell.write("header.csv", "n\n")
    assert shell.run(config, "a.csv", "--limit", 1).status == 0
    old = content(shell, config)
    assert shell.run(config | keys, *arguments).status == 0
    assert content(shell, config) != old


@pytest.mark.parametrize(("keys", "answer"), [({"max_requests": 2}, 200), ({}, 503)])
def test_links_that_were_not_reached_are_a_gap(serve, shell, keys, answer):
    site = serve({"/": "<a href=/1></a><a href=/2></a>", "/1": "<b>1</b>", "/2": (answer, "<b>2</b>")})
    config = {
        "writer": {"type": "jsonl", "file": shell.write("out.jsonl", "{}\n"), "mode": "replace"},
        "rejects": "bad.jsonl",
        "http": {"retries": 0},
        "each": "css:a",
        "imports": {"page": {"follow": ".", "imports": {"n": ["css:b", "one"]}}},
    }
    outcome = shell.run(config | keys, site.url)
    assert (outcome.status, "not replaced" in outcome.err, shell.read("out.jsonl")) == (1, True, "{}\n")
