"""Loads the plugin that a config chooses, and checks its options."""

from typing import Any

from scrapeflow.config.choices import Choice
from scrapeflow.config.tree import TOP
from scrapeflow.config.validation import validate
from scrapeflow.core import registry
from scrapeflow.core.errors import ConfigError, Problem


def plugin_class(kind: str, choice: Choice, folder: str, problems: list[Problem]) -> Any:
    """The class; None, with a problem noted, if there is none."""
    try:
        if isinstance(choice.type, str):
            return registry.find(kind, choice.type, (choice.location or TOP).child("type").folder(folder))
        return registry.checked(kind, choice.type.__name__, choice.type)
    except (ValueError, ConfigError) as error:
        problems.append((choice.location or TOP.child(kind)).problem(error))
        return None


def build_plugin(kind: str, choice: Choice, folder: str, problems: list[Problem], argument: Any) -> Any:
    """A reader or writer, made from its options and `argument`; None, with problems noted, if that fails."""
    plugin, location = plugin_class(kind, choice, folder, problems), choice.location or TOP.child(kind)
    try:
        options = plugin and validate(plugin.Options, choice.options, location, problems)
        return None if options is None or argument is None else plugin(options, argument)
    except ValueError as error:
        problems.append(location.problem(error))
    except ConfigError as error:
        problems += [(location.child(key) if key else location).problem(text) for key, text in error.problems]
    return None
