"""`scrapeflow query`."""

import os
import shlex

from scrapeflow.core.errors import ConfigError
from scrapeflow.query.options import Word, read_words, usage

_DEFAULTS = "SCRAPEFLOW_QUERY_OPTIONS"


def main(arguments: list[str]) -> int:
    try:
        defaults = shlex.split(os.environ.get(_DEFAULTS, ""))
    except ValueError as error:
        raise ConfigError(f"{_DEFAULTS}: {str(error).lower()}") from None
    words = [*read_words(defaults), *read_words(arguments)]
    if Word("help") in words:
        print(usage())
        return 0
    from scrapeflow.query.interpreter import Interpreter
    from scrapeflow.query.output.formats import printer_for
    from scrapeflow.query.steps import Command

    command = Command(words)
    return Interpreter(command, printer_for(command.options, command.printed_names)).run()
