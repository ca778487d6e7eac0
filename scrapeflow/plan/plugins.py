"""From a config's choices to plugin classes and their checked options."""

from typing import Any

from scrapeflow.config.model import Choice
from scrapeflow.config.validation import validate
from scrapeflow.core import registry
from scrapeflow.core.errors import ConfigError, Problem


def plugin_class(kind: str, choice: Choice, folder: str, problems: list[Problem]) -> Any:
    """The class; None, with a problem noted, if there is none."""
    try:
        if isinstance(choice.type, str):
            return registry.find(kind, choice.type, folder)
        return registry.checked(kind, choice.type.__name__, choice.type)
    except (ValueError, ConfigError) as error:
        problems.append(Problem(kind, str(error)))
        return None


def build_plugin(kind: str, choice: Choice, folder: str, problems: list[Problem], argument: Any) -> Any:
    """A reader or writer, made from its options and `argument`; None, with problems noted, if that fails."""
    plugin = plugin_class(kind, choice, folder, problems)
    try:
        options = plugin and validate(plugin.Options, choice.options, kind, problems)
        return None if options is None or argument is None else plugin(options, argument)
    except ValueError as error:
        problems.append(Problem(kind, str(error)))
    except ConfigError as error:
        problems += [Problem(f"{kind}.{place}".rstrip("."), message) for place, message in error.problems]
    return None
