"""What messages, previews and rejects hide, and what they leave as it is."""

import pytest

ROWS = {"each": "rows", "imports": {"n": ["n", "int"]}}


def test_raw_keeps_a_value_that_only_names_a_file(shell, monkeypatch):
    monkeypatch.setenv("BATCH", "b-2031")
    row = "b-2031,http://a.example:8080/x,ann@b.example"
    shell.write("in.csv", f"n,site,mail\n{row}\n7,,\n")
    assert shell.run({"rejects": "${BATCH}.jsonl", "imports": {"n": ["n", "int"]}}, "in.csv").status == 3
    (reject,) = shell.lines("b-2031.jsonl")
    assert (reject["raw"], reject["value"]) == (row, "b-2031")


def test_raw_hides_credentials_and_keeps_the_plain_parts_of_a_url(shell, serve, monkeypatch):
    variables = {"TOWN": "Bad Tölz", "DAY": "2031-05-06", "KEY": "k9-Zq81x", "WORD": "swordfish"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    echo = " ".join([*variables.values(), "ftp://ann:opensesame@files.example/"])
    site = serve({"/": {"rows": [{"n": echo}, {"n": 1}]}})
    start = site.url + "/?town=${TOWN}&day=${DAY}&key=${KEY}"
    config = {"start": start, "http": {"auth": {"bearer": "${WORD}"}}, "rejects": "bad.jsonl", **ROWS}
    assert shell.run(config).status == 3
    (reject,) = shell.lines("bad.jsonl")
    assert reject["value"] == "Bad Tölz 2031-05-06 ${KEY} ${WORD} ftp://ann:***@files.example/"
    assert reject["value"] in reject["raw"]
    assert reject["source"] == start


def test_preview_hides_a_secret_in_sources_traces_and_cut_cells(shell, serve, monkeypatch):
    secret = "Zq81x" * 30
    monkeypatch.setenv("KEY", secret)
    site = serve({"/1": {"rows": [{"n": "x", "note": secret}]}, "/2": {"rows": [{"n": 2, "note": secret}]}})
    starts = [site.url + "/1?key=${KEY}", site.url + "/2?key=${KEY}"]
    config = {"start": starts, "each": "rows", "imports": {"n": ["n", "int"], "note": "note"}}
    outcome = shell.command("preview", shell.write("c.json", config), "--html", "seen.html")
    assert "/1?key=${KEY}" in outcome.out
    assert "Zq81x" not in outcome.out + outcome.err + shell.read("seen.html")


def test_debug_prints_no_control_character(shell):
    name = shell.write("a\x1b[2Jb.csv", "n\nx\n")
    outcome = shell.run({"n": ["n", "int"]}, name, "--debug")
    assert "Traceback" in outcome.err
    assert "\x1b" not in outcome.err


@pytest.mark.parametrize(
    "url",
    [
        "postgresql:/ann:opensesame@localhost/shop",
        "postgresql//ann:opensesame@localhost/shop",
        "ann:opensesame@localhost/shop",
        "host=localhost password=opensesame",
        "postgresql://ann:opensesame/shop",
    ],
)
def test_a_mistyped_database_url_shows_no_password(shell, url):
    outcome = shell.run({"n": "n"}, shell.write("in.csv", "n\n1\n"), "-o", url, "--debug")
    assert outcome.status == 2
    assert "opensesame" not in outcome.err


def test_a_secret_is_hidden_as_a_browser_escapes_it(shell, serve, monkeypatch):
    monkeypatch.setenv("KEY", "Zq81x|{'é'}")
    site = serve({})
    outcome = shell.run({"start": site.url + "/${KEY}?key=${KEY}", "http": {"cache": "kept"}, **ROWS})
    assert "/${KEY}?key=${KEY}" in outcome.err
    assert not any(b"Zq81x" in entry.read_bytes() for entry in shell.folder.glob("kept/*/*"))
