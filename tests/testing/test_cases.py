"""`scrapeflow test`."""

import json

CONFIG = {"imports": {"sku": "sku", "price": ["price", "decimal"]}}


def case(shell, folder, config=CONFIG, rows="sku,price\nA,1.50\nB,2\n"):
    shell.write(f"{folder}/config.json", config)
    shell.write(f"{folder}/input/a.csv", rows)


def files(shell):
    return sorted(str(path.relative_to(shell.folder)) for path in shell.folder.rglob("*") if path.is_file())


def test_update_writes_the_expected_records_and_nothing_else(shell):
    outputs = {
        "writer": {"type": "sql", "url": "${NO_URL}"},
        "rejects": "${NO_DIR}/r.jsonl",
        "checkpoint": True,
    }
    config = {"imports": CONFIG["imports"] | {"at": "$now", "from": "$source"}} | outputs
    case(shell, "all/a", config, "sku,price\nA,1.50\nB,x\n")
    assert shell.command("test", "all").status == 1
    assert "1 rejected" in shell.command("test", "all", "--update").out
    assert files(shell) == ["all/a/config.json", "all/a/expected.json", "all/a/input/a.csv"]
    record = '{"sku":"A","price":1.50,"at":"2025-01-01T00:00:00Z","from":"input/a.csv"}'
    assert shell.read("all/a/expected.json") == f"[\n{record}\n]\n"
    assert shell.command("test", shell.folder / "all" / "a").status == 0


def test_only_the_fields_that_differ_are_shown(shell):
    case(shell, "a", rows="sku,price\nNEW,9\nA,1.50\nB,1\nC,3\nD,1\n")
    prices = {"A": 1.5, "B": True, "C": 3, "D": 1, "GONE": 4}
    shell.write("a/expected.json", [{"price": price, "sku": sku} for sku, price in prices.items()])
    outcome = shell.command("test", "a")
    assert outcome.status == 1
    assert outcome.out.splitlines() == [
        "failed a",
        '  [0]: expected nothing, got {"sku":"NEW","price":9}',
        "  [1].price: expected true, got 1",
        '  [4]: expected {"price":4,"sku":"GONE"}, got nothing',
        "1 failed",
    ]


def test_a_broken_case_fails_keeps_its_expected_records_and_stops_no_other(shell):
    case(shell, "a", {"imports": {"sku": ["sku", "nosuch"]}})
    shell.write("a/expected.json", "[1]")
    case(shell, "b")
    shell.write("config.json", CONFIG)
    outcome = shell.command("test", ".", "--update")
    assert (outcome.status, outcome.out.splitlines()[-1]) == (1, "1 failed, 1 skipped, 1 updated")
    assert shell.read("a/expected.json") == "[1]"


def test_each_case_has_its_own_modules(shell):
    for name in "ab":
        case(shell, name, {"imports": {"x": ["sku", "f.py:mark"]}}, "sku\nA\n")
        shell.write(f"{name}/case_words.py", f"WORD = '{name}'")
        shell.write(f"{name}/f.py", "import case_words\ndef mark(text): return case_words.WORD")
        shell.write(f"{name}/expected.json", [{"x": name}])
    assert shell.command("test", "a", "b").status == 0


def test_a_param_goes_to_the_configs_that_declare_it(shell):
    case(shell, "a", {"params": {"seller": None}, "imports": {"sku": "sku", "by": "$seller"}})
    case(shell, "b")
    assert shell.command("test", ".", "--update", "--set", "seller=x").status == 0
    assert json.loads(shell.read("a/expected.json"))[0]["by"] == "x"
    assert shell.command("test", "b", "--set", "seller=x").status == 2


def test_nothing_to_test_is_an_error(shell):
    assert shell.command("test", ".").status == shell.command("test", "gone").status == 2


def test_a_crawl_is_replayed_from_its_cache(shell, serve, monkeypatch):
    site = serve({})
    site.pages["/1"] = "<h1>one</h1><a href=/2>next</a>"
    site.pages["/2"] = "<h1>two</h1>"
    http = {"cache": "cache"}
    shell.write(
        "a/config.json",
        {"start": f"{site.url}/1", "next": "css:a", "http": http, "imports": {"t": ["h1", "one"]}},
    )
    assert (shell.command("test", "a", "--update").status, site.log) == (1, [])
    with monkeypatch.context() as run:
        run.chdir("a")
        assert shell.process("config.json").status == 0
    site.log.clear()
    outcome = shell.command("test", "a", "--update")
    assert (outcome.status, site.log) == (0, []), outcome.out
    assert json.loads(shell.read("a/expected.json")) == [{"t": "one"}, {"t": "two"}]


def test_a_saved_pages_links_are_not_fetched(shell, serve):
    site = serve({})
    more = {"follow": "css:a", "imports": {"t": ["h1", "one"]}}
    shell.write("a/config.json", {"imports": {"more": more}})
    shell.write("a/input/1.html", f"<a href={site.url}/2>more</a>")
    assert (shell.command("test", "a", "--update").status, site.log) == (1, [])


def test_pages_have_a_list_each_and_downloads_are_not_kept(shell):
    sheet = ["css:a", "one", {"download": "files"}]
    pages = {
        "post": {"url": "post", "imports": {"t": ["h1", "one"]}},
        "item": {"url": "item", "imports": {"f": sheet}},
    }
    shell.write("config.json", {"reader": "html", "pages": pages})
    shell.write("input/post.html", "<h1>a\u2028b</h1>")
    shell.write("input/item.html", "<a href=f.txt>sheet</a>"), shell.write("input/f.txt", "text")
    outcome = shell.command("test", ".", "--update")
    assert outcome.status == 0, outcome.out
    expected = json.loads(shell.read("expected.json"))
    assert (len(expected["post"]), expected["item"][0]["f"][:6]) == (1, "files/")
    assert not (shell.folder / "files").exists()
