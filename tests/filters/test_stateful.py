"""Users' filters that keep state."""

import pytest

PLUGINS = """
import itertools

import scrapeflow

numbers = itertools.count()


@scrapeflow.map_filter(keeps_state=True)
def numbered(text: str) -> int:
    return next(numbers)


@scrapeflow.register("carry")
class Carry(scrapeflow.Filter):
    keeps_state = True
    last = ""

    def apply(self, text: str) -> str:
        self.last = text or self.last
        return self.last
"""


@pytest.fixture
def config(shell):
    return {"plugins": [shell.write("mine.py", PLUGINS)], "rejects": "bad.jsonl"}


@pytest.mark.parametrize("jobs", [[], ["--jobs", 2]])
def test_it_sees_each_value_once_and_in_order(shell, config, jobs):
    rows = [f"{'' if n % 7000 else n},{'x' * 50}\n" for n in range(20_000)]
    shell.write("in.csv", "group,name\n" + "".join(rows))
    imports = {"group": ["group", "carry", "int"], "n": ["name", "numbered"]}
    outcome = shell.run(
        {**config, "where": ["calc:n % 2 == 0"], "imports": imports}, "in.csv", "-o", "-", *jobs
    )
    assert outcome.data == [{"group": n // 7000 * 7000, "n": n} for n in range(0, 20_000, 2)]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"checkpoint": True}, 'can\'t go with "checkpoint"'),
        ({"each": ["a", "carry"]}, "only in a field"),
        ({"imports": {"b": {"follow": "a", "imports": {"c": ["c", "carry"]}}}}, 'can\'t go with "follow"'),
    ],
)
def test_it_is_refused_where_values_would_be_missed_or_repeated(shell, config, more, message):
    shell.write("in.jsonl", {"a": "x"})
    outcome = shell.run({**config, "imports": {"a": ["a", "carry"]}, **more}, "in.jsonl", "-o", "out.jsonl")
    assert outcome.status == 2
    assert message in outcome.err
