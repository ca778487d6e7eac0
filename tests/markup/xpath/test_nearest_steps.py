"""On a page of many records, steps such as `following-sibling::node()[1]` take a route of their own."""

import random
import re

import pytest

from scrapeflow.markup.xpath.nearest import split_nearest_steps

AXES = ["following-sibling", "preceding-sibling", "following", "preceding"]
STEPS = ["node()[1]", "text()[1]", "text()[normalize-space()][2]", "comment()[1]", "dd[3]", "*[1][self::dd]"]


def page():
    chance = random.Random(2)
    tags = ["<dt>{}</dt>", "<dt><b>{}</b></dt>", "<dd>{}</dd>", "<div>", "</div>", "t{}", " ", "<!--{}-->"]
    return "<!DOCTYPE html><!--top-->" + "".join(chance.choice(tags).format(number) for number in range(1000))


@pytest.mark.parametrize(
    "start",
    [
        "",
        "./",
        "../",
        "parent::div/",
        "ancestor::div[1]/../",
        "../../../../",
        "following::dd[1]/",
        "preceding-sibling::text()[1]/../",
    ],
)
@pytest.mark.parametrize("axis", AXES)
def test_the_route_changes_no_value(shell, start, axis):
    paths = [f"{start}{axis}::{step}" for step in STEPS] + [f"normalize-space({start}{axis}::node()[1])"]
    assert not any(axis in split_nearest_steps(path)[0] for path in paths)
    # Spelling out the position keeps a path on the plain route.
    plain = [re.sub(r"\[(\d)\]", r"[position() = \1]", path) for path in paths]
    shell.write("a.html", page())
    ours, expected = (
        shell.run({"each": "css:dt", "imports": {f"f{n}": p for n, p in enumerate(some)}}, "a.html").data
        for some in (paths, plain)
    )
    assert len(ours) > 200 and any(record["f0"] for record in ours)
    assert ours == expected


@pytest.mark.parametrize("start", ["b/", "b/../", "a../", ".//", "(b)/./", "/*/"])
def test_a_step_from_several_nodes_stays_with_the_engine(start):
    assert not split_nearest_steps(f"{start}following-sibling::node()[1]")[1]
