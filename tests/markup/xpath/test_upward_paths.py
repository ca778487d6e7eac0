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


@pytest.mark.parametrize("name", ["in.xml", "in.html"])
@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("../h2/text()", lambda group, n: [f"G{group}"]),
        ("concat(../h2, '-', b)", lambda group, n: f"G{group}-{n}"),
        ("concat(../h2/@id, b, ../h2[2], $index)", lambda group, n: f"g{group}{n}{group * 20 + n}"),
        ("concat(//main/h1, ancestor::div[1]/h2/text(), b)", lambda group, n: f"TG{group}{n}"),
        ("concat(count(../p), ':', b)", lambda group, n: f"20:{n}"),
        ("concat(../p/b, ':', b)", lambda group, n: f"0:{n}"),
        ("concat((../p)[last()]/b, ':', b)", lambda group, n: f"19:{n}"),
        ("count(b[../b = //main/div[1]/p[3]/b])", lambda group, n: int(n == 2)),
        ("b/text() | ../h2/text()", lambda group, n: [f"G{group}", str(n)]),
        ("not(../h3) and b = 1", lambda group, n: n == 1),
    ],
)
def test_many_records_share_only_what_is_the_same_for_them(shell, name, path, value):
    records = "".join(f"<p><b>{n}</b></p>" for n in range(20))
    groups = "".join(f'<div><h2 id="g{group}">G{group}</h2>{records}</div>' for group in range(11))
    file = shell.write(name, f"<main><h1>T</h1>{groups}</main>")
    found = shell.run({"each": "//p", "imports": {"v": path}}, file).data
    assert found == [{"v": value(group, n)} for group in range(11) for n in range(20)]
