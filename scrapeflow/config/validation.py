"""The keys that a config gives, as checked Options."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, get_args

from scrapeflow.config.annotations import conform
from scrapeflow.core.errors import BadValue, Problem, did_you_mean, show
from scrapeflow.core.options import REQUIRED, Options, checks_of, keys_of, options_of

_Options = TypeVar("_Options", bound=Options)


def nested_options(annotation: Any) -> type[Options] | None:
    members = (annotation, *get_args(annotation))
    return next((m for m in members if isinstance(m, type) and issubclass(m, Options)), None)


def validate(
    kind: type[_Options],
    written: Mapping[str, Any],
    place: str,
    problems: list[Problem],
    also: Iterable[str] = (),
) -> _Options | None:
    """The options, without the keys at fault so that checking can go on; `also` are other valid keys."""
    values, is_complete = {}, True
    for name, declared in options_of(kind).items():
        inner_place = f"{place}.{declared.key}".lstrip(".")
        try:
            if declared.key in written:
                values[name] = _value(kind, name, written[declared.key], inner_place, problems)
            elif declared.default is REQUIRED:
                raise ValueError("this key is required")
        except Exception as error:
            # A variable that is not set has been reported, and its name is no value to judge.
            if all(problem.place != inner_place for problem in problems):
                problems.append(Problem(inner_place, str(BadValue.of(error))))
            is_complete &= declared.default is not REQUIRED
    known = keys_of(kind)
    for key in (str(key) for key in written if key not in known):
        problems.append(
            Problem(f"{place}.{key}".lstrip("."), f"unknown key{did_you_mean(key, [*known, *also])}")
        )
    if not is_complete:
        return None
    try:
        return kind(**values)
    except ValueError as error:
        problems.append(Problem(place, str(error)))
        return None


def _value(kind: type[Options], name: str, value: Any, place: str, problems: list[Problem]) -> Any:
    annotation = options_of(kind)[name].annotation
    if (nested := nested_options(annotation)) and value is not None:
        if not isinstance(value, Mapping):
            raise ValueError(f"should be an object with keys such as {keys_of(nested)[0]}, not {show(value)}")
        return validate(nested, value, place, problems)
    if annotation == list[str] and isinstance(value, str):
        value = [value]
    value = conform(value, annotation, numbers_are_text=kind._numbers_are_text)
    for check in checks_of(kind, name):
        value = check(value)
    return value
