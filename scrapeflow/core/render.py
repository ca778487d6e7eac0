"""What the browser is to do with a page, as plain data, and the `render` key that says it."""

import re
from typing import Any, NamedTuple

from scrapeflow.core.errors import did_you_mean, show

RenderSetting = bool | dict[str, Any]
"""As a config has it; `parse_render` checks it."""

MARK = "data-scrapeflow"
"""In a page's views each element has this attribute, with its identity and its height on the page."""

_FURTHER_KEYS = {
    "click": ("repeat", "optional", "discard"),
    "scroll": ("discard",),
    "fill": ("value", "optional", "discard"),
    "press": ("repeat", "discard"),
    "wait": ("optional", "discard"),
}


class BrowserStep(NamedTuple):
    action: str
    """As a config names it; a login also has "log_in" and "logged_in"."""
    target: str
    """A CSS selector; for `press`, the key."""
    value: str | bool = ""
    repeat: bool = False
    optional: bool = False
    discard: bool | None = None
    """Whether the records from before it are forgotten; None if the config doesn't say."""


class Render(NamedTuple):
    steps: tuple[BrowserStep, ...] = ()
    capture: str | None = None
    max_repeats: int = 200


def without_marks(markup: bytes) -> bytes:
    return re.sub(rf' {MARK}="\w+:-?\d+"'.encode(), b"", markup)


def parse_render(written: RenderSetting) -> Render | bool:
    """False if the page is not to be rendered, and True if nothing is to be done on it. Raises ValueError."""
    if isinstance(written, bool):
        return written
    _check_keys(written, Render._fields)
    steps, capture, most = (Render._field_defaults | written).values()
    if not isinstance(steps, list | tuple):
        raise ValueError(f'"steps" is a list, such as [{{"click": "button.more"}}], not {show(steps)}')
    if type(most) is not int or most < 1:
        raise ValueError(f'"max_repeats" is a number from 1, not {show(most)}')
    try:
        re.compile("" if capture is None else capture)
    except (re.error, TypeError) as error:
        raise ValueError(f'"capture" is not a valid regular expression: {error}') from None
    parsed = []
    for number, step in enumerate(steps):
        try:
            parsed.append(_parse_step(step))
        except ValueError as error:
            raise ValueError(f"steps[{number}]: {error}") from None
    return Render(tuple(parsed), capture, most) if parsed or capture is not None else True


def _parse_step(written: Any) -> BrowserStep:
    actions = [key for key in written if key in _FURTHER_KEYS] if isinstance(written, dict) else []
    if len(actions) != 1:
        raise ValueError(f"a step is an object with one of the keys {', '.join(_FURTHER_KEYS)}")
    action = actions[0]
    _check_keys(written, (action, *_FURTHER_KEYS[action]))
    target, value = written[action], written.get("value", "")
    if action == "scroll" and target != "end":
        raise ValueError('write {"scroll": "end"}')
    if not isinstance(target, str) or not target:
        raise ValueError(f'"{action}" takes {"a key" if action == "press" else "CSS"}, not {show(target)}')
    if action == "fill" and ("value" not in written or isinstance(value, list | dict | None)):
        raise ValueError('"fill" needs a "value": text, a number, or true or false for a box')
    flags = {key: written[key] for key in written if key not in (action, "value")}
    for key, flag in flags.items():
        if not isinstance(flag, bool):
            raise ValueError(f'"{key}" is true or false, not {show(flag)}')
    return BrowserStep(action, target, value if isinstance(value, bool) else str(value), **flags)


def _check_keys(written: dict[str, Any], known: tuple[str, ...]) -> None:
    for key in written:
        if key not in known:
            raise ValueError(f'unknown key "{key}"{did_you_mean(key, known)}')
