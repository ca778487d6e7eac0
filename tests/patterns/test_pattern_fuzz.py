"""Whatever a pattern holds, the answer is a result or a message of ours, never a stray exception.

FUZZ=100 runs a hundred times as many cases.
"""

import random

import pytest

import scrapeflow
from tests.readers.test_fuzz import SCALE, STRAY

PAGE = '<ul><li class="a b"><a href="/1">One</a><i>3</i></li><li><a>Two</a> text<br/></li></ul>'
LOOSE_PIECES = [
    *"< > </ /> { } {} ? * + {2} {1,} {,2}".split(),
    *"{0} {9999999999} {²} \" ' = & &#0; &#x110000; &lt; := $ , (".split(),
    *"<!-- --> <![CDATA[ ]]> <!doctype <?x <li <li> </li> <a> </a> <br> <script> <t:s> </t:s> <t:> é".split(),
    *"t:optional t:condition= href={$x} {.} {$x} <t:loop> </t:loop> <t:else> <t:switch>".split(),
    *(" ", "\n", "\0"),
]
TAGS = [
    *"li li a a i ul br t:loop".split(),
    *"t:if t:else t:switch t:switch-prioritized t:s t:read t:meta t:match-text".split(),
]
ATTRIBUTES = [
    *"class href t:optional t:condition t:test test value min max var source regex contains".split(),
    *"condition case-sensitive default-text-matching default-case-sensitive attribute-matching".split(),
]
VALUES = [
    "",
    "a",
    "true",
    "0",
    "2",
    "-1",
    "²",
    "(",
    ".",
    "$x",
    "{$x}",
    "{.}",
    "regex",
    "eq",
    "@href",
    "x := 1",
]
TEXTS = [
    "",
    "",
    "One",
    "(",
    "{.}",
    "{$x}",
    "{y := @href}",
    "{x := count(*), y := $x}",
    "{$x := ()}",
    "x := .",
]
MARKS = ["", "", "", "?", "*", "+", "{2}", "{0,1}", "{0}"]


def random_element(chance, depth=0):
    tag = chance.choice(TAGS[:7] if chance.random() < 0.5 else TAGS)
    names = chance.sample(ATTRIBUTES, k=chance.choice([0, 0, 0, 1, 1, 2]))
    attributes = "".join(f' {name}="{chance.choice(VALUES)}"' for name in names)
    inner = [random_element(chance, depth + 1) for _ in range(chance.randrange(3 - depth))]
    return f"<{tag}{attributes}>{chance.choice(TEXTS)}{''.join(inner)}</{tag}>{chance.choice(MARKS)}"


def random_pattern(chance):
    if chance.random() < 0.25:
        return "".join(chance.choices(LOOSE_PIECES, k=chance.randrange(1, 8)))
    pattern = random_element(chance, chance.randrange(3)) + chance.choice(["", "{$x}"])
    at = chance.randrange(len(pattern))
    return pattern[:at] + chance.choice(LOOSE_PIECES) * (chance.random() < 0.25) + pattern[at:]


@pytest.mark.parametrize("reader", ["html", "xml"])
def test_random_patterns(shell, reader):
    chance, strays, succeeded = random.Random(reader), [], 0
    page = shell.write(f"a.{reader}", PAGE)
    for _ in range(400 * SCALE):
        path = f"pattern:{random_pattern(chance)}"
        block = chance.choice([{"each": path, "imports": {"x": "x"}}, {"imports": {"x": path}}])
        try:
            list(scrapeflow.records({"reader": reader, **block}, page))
            succeeded += 1
        except scrapeflow.ScrapeflowError as error:
            strays += [(block, str(error))] * bool(STRAY.search(str(error)))
        except Exception as error:
            strays.append((block, repr(error)))
    assert strays[:8] == []
    assert succeeded > 10 * SCALE
