"""A path that starts by going up is worked out once for each place that it reaches."""

import time

import pytest

GROUPS = "<div><h2>A</h2><p>1</p><p>2</p></div><div><h2>B</h2><p>3</p><section><p>4</p></section></div>"


@pytest.mark.parametrize("name", ["in.xml", "in.html"])
@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("string(../h2)", ["A", "A", "B", ""]),
        ("string(ancestor::div[1]/h2)", ["A", "A", "B", "B"]),
        ("string(parent::section/../h2)", ["", "", "", "B"]),
        ("concat(../h2, .)", ["A1", "A2", "B3", "4"]),
        ("concat(../h2, string())", ["A1", "A2", "B3", "4"]),
    ],
)
def test_each_record_gets_its_own_value(shell, name, path, expected):
    found = shell.run(
        {"each": "//p", "imports": {"v": path}}, shell.write(name, f"<main>{GROUPS}</main>")
    ).data
    assert [record["v"] for record in found] == expected


@pytest.mark.parametrize("path", ["../../title", "ancestor::channel/title"])
def test_the_time_is_linear(shell, path):
    file = shell.write("in.xml", f"<channel><title>T</title>{'<day><item/></day>' * 20_000}</channel>")
    start = time.process_time()
    found = shell.run({"each": "//item", "imports": {"v": [path, "one"]}}, file, "--jobs", "1").data
    assert found == [{"v": "T"}] * 20_000
    assert time.process_time() - start < 10
