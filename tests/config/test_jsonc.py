"""Comments and trailing commas."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scrapeflow
from scrapeflow.config.jsonc import span_of

COMMENTED = """// Preisliste, "März" {
{
  /* 商品 */ "imports": {
    "url": {"value": "http://a.test/*x*/,]"}, // not "this"
    "n": ["n", /* , */ "int", /* last */ ],
  },
}
// the end"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_comments_and_trailing_commas_change_nothing(shell, encoding, line_end):
    config = COMMENTED.replace("\n", line_end).encode(encoding)
    assert shell.run(config, shell.write("a.csv", "n\n1\n")).data == [{"url": "http://a.test/*x*/,]", "n": 1}]


def test_a_config_given_as_text_may_start_with_a_comment(shell):
    assert [record.n for record in scrapeflow.records(COMMENTED, shell.write("a.csv", "n\n1\n"))] == [1]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ('/* a\nb\nc */ {"a": "a" "b": 1}', "line 3, column 16"),
        ('{\n"a": "a" /* open\n}', "has no */, at line 2, column 10"),
        ('{"a": [,]}', "line 1, column 8"),
        ('{"a": ["a",,]}', "line 1, column 12"),
        ('{"a": 1/**/2}', "line 1, column 12"),
    ],
)
def test_a_fault_has_its_true_line_and_column(shell, text, place):
    outcome = shell.run(text, "a.csv")
    assert (outcome.status, place in outcome.err) == (2, True), outcome.err


def test_the_span_of_a_value_leaves_the_comments_around_it():
    assert COMMENTED[span_of(COMMENTED, ("imports", "n", 1))] == '"int"'
    bare = '{"a": /* old */ "h1", "b": []}'
    assert bare[span_of(bare, ("imports", "a"))] == '"h1"'
    for keys in (("imports", "c"), ("imports", "b", 0), ("imports", "a", 0)):
        with pytest.raises(KeyError):
            span_of(bare, keys)


TEXTS = st.text('a/*,]}"\\\n é', max_size=6)
VALUES = st.recursive(
    TEXTS | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=8
)


@given(st.dictionaries(TEXTS, VALUES, max_size=3))
def test_every_value_is_found_between_comments(written):
    text = json.dumps(written, separators=(', /* " */', ": // ]\n"))
    for key, value in written.items():
        assert text[span_of(text, (key,))] == json.dumps(value, separators=(', /* " */', ": // ]\n"))
