"""Which reader, result and writer a config and `-o` choose."""

import os
from collections.abc import Mapping
from typing import Any

from scrapeflow.config.model import OUTPUT_SHORTHANDS, Choice
from scrapeflow.core import registry
from scrapeflow.core.builtins import WRITER_BY_SUFFIX
from scrapeflow.core.errors import ConfigError, Problem


def written_choice(kind: str, config: Mapping[str, Any], problems: list[Problem]) -> Choice | None:
    written = config.get(kind)
    options = dict(written) if isinstance(written, dict) else {"type": written}
    name = options.pop("type", None)
    if isinstance(name, str | type):
        return Choice(name, options)
    if written is not None:
        problems.append(Problem(kind, f'it is the {kind}\'s name, or an object with "type" and its options'))
    return None


def _is(choice: Choice, kind: str, name: str) -> bool:
    return isinstance(choice.type, str) and registry.canonical(kind, choice.type) == name


def reader_choice(config: Mapping[str, Any], problems: list[Problem]) -> Choice | None:
    choice = written_choice("reader", config, problems)
    if "separator" not in config:
        return choice
    choice = choice or Choice("csv", {})
    if choice.options.get("separator", config["separator"]) != config["separator"]:
        problems.append(Problem("separator", "the reader has another separator; keep one of the two"))
    return Choice(choice.type, {**choice.options, "separator": config["separator"]})


def writer_choice(config: Mapping[str, Any], output: str | None, problems: list[Problem]) -> Choice:
    choice = written_choice("writer", config, problems)
    shorthands = [key for key in OUTPUT_SHORTHANDS if key in config]
    if choice is None:
        choice = Choice(OUTPUT_SHORTHANDS[shorthands[0]] if shorthands else "json", {})
        if len(shorthands) > 1:
            problems.append(Problem("writer", f"name it, to choose between {' and '.join(shorthands)}"))
    fitting = [key for key in shorthands if _is(choice, "writer", OUTPUT_SHORTHANDS[key])]
    if fitting and choice.options.get("file", config[fitting[0]]) == config[fitting[0]]:
        choice = Choice(choice.type, {**choice.options, "file": config[fitting[0]]})
    elif shorthands:
        advice = "the writer names another file" if fitting else "it is for another writer"
        problems.append(Problem(shorthands[0], f"it has no effect: {advice}"))
    if output is not None:
        name, target = _target(output)
        choice = Choice(name, {**choice.options, **target} if _is(choice, "writer", name) else target)
    if isinstance(file := choice.options.get("file"), str | os.PathLike):
        return Choice(choice.type, {**choice.options, "file": os.path.expanduser(file)})
    return choice


def _target(output: str) -> tuple[str, dict[str, Any]]:
    if output == "-":
        return "json", {"file": None}
    if "://" in output:
        return "sql", {"url": output}
    suffix = os.path.splitext(output)[1].lower()
    if suffix not in WRITER_BY_SUFFIX:
        suffixes = " ".join(WRITER_BY_SUFFIX)
        # A mistyped database URL may hold its password anywhere.
        named = "-o" if set(output) & set(":@=") else f'-o "{output}"'
        raise ConfigError(f"{named}: give a database URL, -, or a file name that ends in {suffixes}")
    if WRITER_BY_SUFFIX[suffix] == "sql":
        return "sql", {"url": f"sqlite:///{output.replace('%', '%25').replace('?', '%3F')}"}
    return WRITER_BY_SUFFIX[suffix], {"file": output} | ({"separator": "\t"} if suffix == ".tsv" else {})
