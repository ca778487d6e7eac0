import os

PAGE = """<div class=card><h3>Desk</h3><p>£5.50</p><i>oak</i><i>new</i></div>
<div class=card><h3>Lamp</h3><p>Ask us</p></div>
<div class=card><h3>Rug</h3></div>"""
NAME = ["css:h3", "one"]


def preview(shell, config, *arguments, name="page.html", content=PAGE):
    inputs = [shell.write(name, content)] if content else []
    done = shell.command("preview", shell.write("config.json", config), *inputs, *arguments)
    return done, [" ".join(line.split()) for line in done.out.splitlines()]


def cards(**imports):
    return {"each": "css:.card", "imports": imports}


def test_records_and_match_counts(shell):
    done, lines = preview(shell, cards(name=NAME, tags="css:i", gone=["css:b", "first"]))
    assert done.status == 0
    assert lines[0] == "# name tags gone"
    assert lines[2:] == [
        '0 Desk ["oak","new"] null',
        "1 Lamp [] null",
        "2 Rug [] null",
        "",
        "3 records read",
        "each 3 matches",
        "name 3 matches",
        "tags 2 matches, a value in 1 of 3",
        "gone 0 matches, a value in 0 of 3",
    ]


def test_a_failing_field_shows_its_value_after_each_filter(shell):
    done, lines = preview(shell, cards(name=NAME, price=["css:p", "first", "upper", "decimal", "negate"]))
    assert done.status == 3
    assert lines[2:5] == ["0 Desk -5.50", "1 Lamp ✗", "2 Rug null"]
    trace = lines[lines.index("price in page.html, line 2, record 1:") + 1 :]
    assert trace[:3] == ["css:p [<p> 'Ask us']", "first <p> 'Ask us'", "upper 'ASK US'"]
    assert trace[3].startswith("decimal ✗ it holds no number")
    assert len(trace) == 4


def test_a_filter_that_loses_every_value_is_shown_too(shell):
    _, lines = preview(shell, cards(code=["css:h3", "one", {"regex": r"\d+"}]))
    assert lines[-2:] == ["one <h3> 'Desk'", "regex null"]


def test_nested_blocks_alternatives_and_where(shell):
    config = cards(
        note=[{"any": [["css:b", "one"], ["css:p", "one"]]}], tags={"each": "css:i", "imports": {"t": ["."]}}
    )
    done, lines = preview(shell, {**config, "where": [["css:p", "exists"]]})
    assert done.status == 0
    assert {"2 records read; 1 skipped", "note 2 matches", "tags.each 2 matches", "tags.t 2 matches"} <= set(
        lines
    )


def test_nothing_is_written_and_expect_is_not_applied(shell):
    extra = {
        "jsonoutfile": "out.json",
        "rejects": "bad.jsonl",
        "checkpoint": True,
        "expect": {"min_records": 9},
    }
    done, _ = preview(shell, {**cards(price=["css:p", "one"]), **extra})
    assert done.status == 3
    assert sorted(os.listdir()) == ["config.json", "page.html"]


def test_a_large_file_is_read_only_at_its_start(shell):
    content = "n;x\n" + "1;a\n2\n" + "3;b\n" * 400_000
    _, lines = preview(shell, {"n": ["n", "int"]}, "--limit", 2, name="a.csv", content=content)
    assert lines[2:5] == ["0 1", "2 3", ""]
    assert int(lines[5].split()[0]) < 200_000
    assert lines[-1].startswith("a.csv, line 3")


def test_pages_of_a_folder_are_named(shell):
    for name in "abc":
        shell.write(f"pages/{name}.html", f"<h3>{name.upper()}</h3>")
    _, lines = preview(shell, {"name": NAME}, "pages", "--limit", 2, content=None)
    assert lines[2:5] == ["pages/a.html A", "pages/b.html B", ""]


def test_followed_links_are_read(shell):
    shell.write("more.html", "<h3>Desk</h3>")
    config = {"imports": {"more": {"follow": "css:a", "inline": True, "imports": {"name": NAME}}}}
    done, lines = preview(shell, config, content="<a href=more.html>More</a>")
    assert (done.status, lines[2]) == (0, "0 Desk")
    assert "more.name 1 match" in lines


def test_an_each_that_matches_nothing(shell):
    done, lines = preview(shell, {"each": "css:.gone", "imports": {"name": NAME}})
    assert (done.status, lines) == (1, ["0 records read", "each 0 matches"])


def test_a_missing_input(shell):
    done, _ = preview(shell, cards(name=NAME), "gone.html", content=None)
    assert done.status == 1
    assert "gone.html" in done.err


def test_control_characters_do_not_reach_the_terminal(shell):
    done, _ = preview(shell, {"x": ["x"], "n": ["x", "int"]}, name="a.csv", content="x;y\n\x1b[2J;b\n")
    assert "\x1b" not in done.out
    assert r"\x1b[2J" in done.out


def test_the_page_never_replaces_its_input(shell):
    done, _ = preview(shell, cards(name=NAME), "--html", "./page.html")
    assert (done.status, shell.read("page.html")) == (2, PAGE)


def test_matches_after_the_first_are_counted(shell):
    _, lines = preview(shell, {"name": ["css:h3", "first"]})
    assert lines[-1] == "name 3 matches"


def test_a_users_filter_is_called_once_for_each_value(shell):
    plugin = (
        "import itertools, scrapeflow\nnumbers = itertools.count(1)\n"
        "@scrapeflow.map_filter\ndef preview_serial(text: str) -> int:\n    return next(numbers)\n"
    )
    config = {**cards(n=[*NAME, "preview_serial"]), "plugins": shell.write("serial.py", plugin)}
    done = shell.process("preview", shell.write("config.json", config), shell.write("page.html", PAGE))
    assert [line.split() for line in done.out.splitlines()[2:5]] == [["0", "1"], ["1", "2"], ["2", "3"]]


def test_a_long_column_that_is_filtered_in_parts_is_traced_whole(shell):
    content = "<div class=card><p>1<i>x</i></p></div>" * 1100 + "<div class=card><p>none</p></div>"
    done, lines = preview(
        shell, cards(n=["css:p", "one", {"remove": "css:i"}, "int"]), "--limit", 2000, content=content
    )
    assert done.status == 3
    assert "n 1101 matches, a value in 1100 of 1101, fails in 1" in lines
    assert "n in page.html, line 1, record 1100:" in lines
