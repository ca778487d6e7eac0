"""Whatever the command line holds, the answer is a result or a message of ours, never a stray exception.

FUZZ=100 runs a hundred times as many cases. No piece spells a host, so nothing is fetched.
"""

import random

from scrapeflow.query.options import GLOBALS, MODIFIERS, STEPS
from tests.readers.test_fuzz import SCALE, STRAY

FILES = {
    "a.html": '<title>A</title><p id=1>2 <a href="b.xml">b</a><!--c--></p><form action=a.html><input name=n>',
    "b.xml": '<r xmlns:m="urn:m"><?pi x?><p m:id="1">2</p><a href="c.json"/></r>',
    "c.json": '{"p": [1, 2.5, null, {"url": "a.html"}], "a b": "<"}',
    "t.xml": '<action><page url="a.html"/><pattern><p>{$x}</p></pattern></action>',
    "empty": "",
}
INPUTS = [*FILES, "a.html", "a.html", "<p>1</p>", "[1]", "{", "<?xml", "missing", "*.xml", ""]
PIECES = [
    *"//p //a / . .. * @id p [ ] ( ) { } [1] | , ;".split(),
    *":= x $x $json $raw ? ! = < > + - 1 'a' \" ' (: :) ::".split(),
    *'count( css( extract( form( json( join( map x" <p>'.split(),
    *"</p> <p/> text() for in return if declare => #1".split(),
    *(" ", " ", "\n", "é"),
]
EXPRESSIONS = [
    *"//p //a //@* / . //node() p a::attr(href)".split(),
    *"$json $json?p?* $headers () 1e400 0e0div0 x:=//p x:=() $x".split(),
    *"<p>{$x}</p>* <a>{.}</a> form(//form)".split(),
    *"x:=form(//form) [//p,form(//form)] map{1://p} _follow:=//a".split(),
    *"map{'url':1} map{'url':'a.html','post':[1]} map{'url':'a.html','headers':1} (<b/>,1) true() []".split(),
    *"//comment() //processing-instruction() xs:date('2025-01-31') 'a.html' map{'':1} a-b:=1".split(),
]
VALUES = [
    "",
    "0",
    "1",
    "²",
    "x",
    "x=1",
    "a: b",
    "&",
    "@empty",
    "x=@a.html",
    "x=<missing",
    "utf-16",
    "hex",
    "é",
]
TARGETS = ["out/", "out/{//title}", "out/{", "out/{()}", "copy", "a.html/x", "-", ""]
UNWANTED = ("proxy", "debug", "help", "wait", "allow-repetitions")
OPTIONS = {name: option for name, option in (MODIFIERS | GLOBALS).items() if name not in UNWANTED}


def random_expression(chance):
    if chance.random() < 0.6:
        return chance.choice(EXPRESSIONS)
    return "".join(chance.choices(PIECES, k=chance.randrange(1, 7)))


def random_words(chance):
    if chance.random() < 0.1:
        return [chance.choice([*INPUTS, "[", "]", "--", "-x", "--="])]
    if chance.random() < 0.5:
        name = chance.choice([*STEPS, *["extract", "follow"] * 4])
        files = TARGETS if name == "download" else INPUTS if name.endswith("file") else None
        return [f"--{name}", chance.choice(files) if files else random_expression(chance)]
    name = chance.choice([*OPTIONS, *["output-format"] * 12, *["printed-node-format"] * 4])
    values = OPTIONS[name].choices.split() or VALUES
    return [f"--{name}", *[chance.choice(values)] * bool(OPTIONS[name].takes)]


def test_random_command_lines(shell, query):
    chance, strays, succeeded = random.Random(1), [], 0
    for name, content in FILES.items():
        shell.write(name, content)
    for _ in range(300 * SCALE):
        words = [word for _ in range(chance.randrange(4)) for word in random_words(chance)]
        line = [chance.choice(INPUTS), *words, "-e", random_expression(chance)]
        try:
            outcome = query(*line)
        except Exception as error:
            strays.append((line, repr(error)))
            continue
        succeeded += outcome.status == 0
        if STRAY.search(outcome.err) or (outcome.status and not outcome.err):
            strays.append((line, outcome.err))
    assert strays[:8] == []
    assert succeeded > 30 * SCALE
