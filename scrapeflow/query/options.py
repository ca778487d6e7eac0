"""The options of `scrapeflow query`, and the words of a command line as options."""

import math
import re
from collections.abc import Iterable, Iterator
from textwrap import fill
from typing import NamedTuple

from scrapeflow.core.errors import ConfigError, did_you_mean, show

_KINDS = "auto xpath xpath2 xpath3 xquery xquery1 xquery3 css pattern template multipage"


class CommandOption(NamedTuple):
    takes: str
    """What the help calls its value; nothing for a switch."""
    help: str
    short: str = ""
    choices: str = ""


STEPS = {
    "extract": CommandOption("EXPR", "print what XPath, XQuery, CSS or a pattern finds", "e"),
    "xpath": CommandOption("EXPR", "-e, for XPath"),
    "xquery": CommandOption("EXPR", "-e, for XQuery"),
    "css": CommandOption("EXPR", "-e, for CSS"),
    "extract-file": CommandOption("FILE", "-e, with the expression in a file"),
    "follow": CommandOption("EXPR", "go on with the pages behind these links; as the last step, repeat", "f"),
    "follow-file": CommandOption("FILE", "-f, with the expression in a file"),
    "download": CommandOption("TARGET", "save the page in a FOLDER/, as a file, or to -"),
    "template-file": CommandOption("FILE", "run a multipage template"),
}
MODIFIERS = {
    "extract-kind": CommandOption("KIND", "what -e takes", choices=_KINDS),
    "extract-exclude": CommandOption("NAMES", "variables not to print, with commas between"),
    "extract-include": CommandOption("NAMES", "the only variables to print"),
    "follow-kind": CommandOption("KIND", "what -f takes", choices=_KINDS.removesuffix(" multipage")),
    "follow-level": CommandOption("N", "go at most N links away from an input"),
    "template-action": CommandOption("ID", "the action to run, in place of the first"),
    "input-format": CommandOption(
        "FORMAT", "how to parse", choices="auto html xml xml-strict json json-strict"
    ),
    "input-encoding": CommandOption("NAME", "of the bytes, in place of what the page says"),
    "base-url": CommandOption("URL", "the address that a file or standard input came from"),
    "post": CommandOption("DATA", "send a body, or @FILE; &DATA adds to the last one", "d"),
    "form": CommandOption("FIELD", "send multipart form data: name=text, name=@FILE or name=<FILE", "F"),
    "header": CommandOption("LINE", 'send "Name: value"', "H"),
    "method": CommandOption("VERB", "such as PUT; default: GET, or POST with a body"),
}
GLOBALS = {
    "output-format": CommandOption(
        "FORMAT", "how to print", choices="adhoc xml html xml-wrapped json-wrapped bash cmd"
    ),
    "output-separator": CommandOption("TEXT", "between values; default: a line end"),
    "printed-node-format": CommandOption("FORMAT", "how to print elements", choices="text xml html"),
    "hide-variable-names": CommandOption("", 'print values without "name := "'),
    "variable": CommandOption("NAME=TEXT", "set $NAME; NAME alone takes the environment's"),
    "wait": CommandOption("SECONDS", "between requests to a host"),
    "timeout": CommandOption("SECONDS", "for one request; default: 30"),
    "user-agent": CommandOption("TEXT", "default: scrapeflow/VERSION"),
    "proxy": CommandOption("URL", "default: HTTP_PROXY and HTTPS_PROXY"),
    "ca-file": CommandOption("FILE", "certificates to trust, beside the system's"),
    "allow-hosts": CommandOption("HOSTS", "keep to the inputs' hosts and these; default: *"),
    "allow-repetitions": CommandOption("", "let -f visit a page again"),
    "ignore-robots": CommandOption("", "don't read robots.txt"),
    "silent": CommandOption("", "print no progress", "s"),
    "color": CommandOption("WHEN", "has no effect: output is never coloured"),
    "debug": CommandOption("", "print tracebacks"),
    "help": CommandOption("", "print this", "h"),
}
_OPTIONS = STEPS | MODIFIERS | GLOBALS
_BY_LETTER = {option.short: name for name, option in _OPTIONS.items() if option.short} | {"q": "silent"}
INPUT, OPEN, CLOSE = "input", "[", "]"


class Word(NamedTuple):
    name: str
    """An option's long name, INPUT, OPEN or CLOSE."""
    value: str = ""


def read_words(arguments: Iterable[str]) -> Iterator[Word]:
    rest = iter(arguments)
    for argument in rest:
        if argument in (OPEN, CLOSE):
            yield Word(argument)
        elif argument == "--":
            yield from (Word(INPUT, name) for name in rest)
        elif argument.startswith("--"):
            name, equals, value = argument[2:].partition("=")
            yield _word(name, value if equals else None, rest)
        elif argument.startswith("-") and argument != "-":
            yield from _short_words(argument, rest)
        else:
            yield Word(INPUT, argument)


def _short_words(argument: str, rest: Iterator[str]) -> Iterator[Word]:
    for end, letter in enumerate(argument[1:], 2):
        if letter not in _BY_LETTER:
            raise ConfigError(f"unknown option {show(argument)}; --help lists them")
        if _OPTIONS[name := _BY_LETTER[letter]].takes:
            yield _word(name, argument[end:].removeprefix("=") or None, rest)
            return
        yield Word(name)


def _word(name: str, value: str | None, rest: Iterator[str]) -> Word:
    if (option := _OPTIONS.get(name)) is None:
        hint = did_you_mean(f"--{name}", [f"--{known}" for known in _OPTIONS])
        raise ConfigError(f"unknown option --{name}{hint or '; --help lists them'}")
    if not option.takes:
        if value is not None:
            raise ConfigError(f"--{name} takes no value")
        return Word(name)
    if value is None and (value := next(rest, None)) is None:
        raise ConfigError(f"--{name} needs its {option.takes}")
    if option.choices and (value := value.lower()) not in option.choices.split():
        raise ConfigError(f"--{name}: {show(value)} is unknown{did_you_mean(value, option.choices.split())}")
    if (option.takes == "N" and not value.isdecimal()) or (
        option.takes == "SECONDS"
        and not (re.fullmatch(r"\d+\.?\d*|\.\d+", value) and float(value) < math.inf)
    ):
        raise ConfigError(f"--{name} takes a number from 0 up, not {show(value)}")
    return Word(name, value)


def usage() -> str:
    lines = [
        "usage: scrapeflow query INPUT... -e EXPR [-f EXPR] [OPTIONS]\n",
        "An input is a URL, file, folder, glob, - or the markup itself. Steps run from left to",
        "right; [ and ] group them.",
    ]
    for title, options in (
        ("steps", STEPS),
        ("for the steps or inputs after them, or else for the one before", MODIFIERS),
        ("for the whole command", GLOBALS),
    ):
        lines.append(f"\n{title}:")
        for name, option in options.items():
            label = f"{f'-{option.short}, ' if option.short else ''}--{name} {option.takes}"
            text = option.help + f": {', '.join(option.choices.split())}" * bool(option.choices)
            lines.append(fill(text, 100, initial_indent=f"  {label:30}", subsequent_indent=" " * 32))
    lines.append("\nexit status: 0 done; 1 failed; 2 bad usage; 3 done, but a followed page failed")
    return "\n".join(lines)
