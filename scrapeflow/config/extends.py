"""`extends`: merges a config into its bases, and remembers which file wrote each value."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from scrapeflow.config.chains import START_KEYS
from scrapeflow.config.jsonc import parse_object
from scrapeflow.config.tree import ConfigOrigin, Location
from scrapeflow.core.errors import ConfigError, Problem

_FIELDS = ("imports", "get")


class Layer(NamedTuple):
    """What one file, or several that are merged, have at some place."""

    value: Any
    origin: ConfigOrigin


def read_bases(
    written: Mapping[str, Any], path: str | None, folder: str, problems: list[Problem]
) -> dict[str, Layer]:
    """All that a config extends, by real path, each after its own bases; or ConfigError.

    A base that two files share comes once, so that it doesn't undo what the first of them changed.
    """
    layers: dict[str, Layer] = {}

    def read_named(own: Layer, own_path: str, trail: Mapping[str, str]) -> None:
        """`trail` has the real path and the name of each file that led here."""
        named_at, names = Location(("extends",), own.origin), own.value.get("extends", [])
        for given in names if isinstance(names, list) else [names]:
            if not isinstance(given, str | os.PathLike) or "${" in str(given):
                raise ConfigError([named_at.problem("it is a file's name, or a list of them, with no ${…}")])
            base = os.path.join(os.path.dirname(own_path), given)
            real, name = os.path.realpath(base), os.path.normpath(base)
            if real in trail:
                circle = " extends ".join([*trail.values(), name])
                raise ConfigError([named_at.problem(f"the configs form a circle: {circle}")])
            if real in layers:
                continue
            try:
                with open(base, "rb") as file:
                    content = file.read()
            except OSError as error:
                raise ConfigError([named_at.problem(f"can't read {name}: {error.strerror}")]) from None
            origin = ConfigOrigin(name, os.path.relpath(os.path.realpath(os.path.dirname(base)), folder))
            layer = Layer(parse_object(content, name, Location((), origin), problems), origin)
            read_named(layer, base, {**trail, real: name})
            layers[real] = layer

    read_named(Layer(written, ConfigOrigin()), path or "", {os.path.realpath(path): path} if path else {})
    return layers


def merge(base: Layer, own: Layer, keys: tuple[str, ...] = ()) -> Layer:
    """Objects merge key by key, and anything else replaces. Among fields, null removes."""
    if not (isinstance(base.value, dict) and isinstance(own.value, dict)):
        return own
    if _holds_fields(keys[:-1]) and _are_of_two_kinds(base.value, own.value):
        return own
    members = {key: Layer(value, base.origin.of(key)) for key, value in base.value.items()}
    for key, value in own.value.items():
        member = Layer(value, own.origin)
        if value is None and key in members and _holds_fields(keys):
            del members[key]
        else:
            members[key] = merge(members[key], member, (*keys, key)) if key in members else member
    origin = replace(own.origin, parts={key: member.origin for key, member in members.items()})
    return Layer({key: member.value for key, member in members.items()}, origin)


def _holds_fields(keys: tuple[str, ...]) -> bool:
    """Whether these keys lead to a block's fields, and not to a field that has such a name."""
    return bool(keys) and keys[-1] in _FIELDS and not _holds_fields(keys[:-1])


def _are_of_two_kinds(base: dict[str, Any], own: dict[str, Any]) -> bool:
    """A field that was `{"column": …}` and becomes `{"value": …}` can't be both."""
    kinds = own.keys() & {*START_KEYS, *_FIELDS}
    return bool(kinds) and kinds.isdisjoint(base)
