"""`pattern:` and `pattern-file:` paths in a config."""

import os
import re
from collections.abc import Sequence
from typing import Any

from scrapeflow.core.filter import Place
from scrapeflow.core.path import Context, Path
from scrapeflow.core.shape import Shape
from scrapeflow.markup.xpath.path import is_markup
from scrapeflow.patterns.layout import layout_of
from scrapeflow.patterns.parse import DEFAULT_VARIABLE
from scrapeflow.patterns.parts import Find, assigned, every, loops_in, walk
from scrapeflow.patterns.pattern import Pattern, assigned_in
from scrapeflow.patterns.records import VariableLanguage, gather_records
from scrapeflow.xquery.path import config_variables, fitted, form_refusal, variable_rows, words_in


def pattern_file_path(name: str, place: Place) -> Path:
    try:
        with open(os.path.join(place.setting.folder, name.strip()), encoding="utf-8-sig") as file:
            text = file.read()
    except OSError as error:
        raise ValueError(f"can't read {name}, beside the config: {error.strerror}") from None
    except UnicodeError:
        raise ValueError(f"{name} is not UTF-8; save it as that") from None
    return PatternPath(text, place)


class PatternPath(Path):
    def __init__(self, text: str, place: Place) -> None:
        if not is_markup(place.language):
            raise ValueError(
                'a pattern matches HTML or XML; for markup in a value, end "main" in "from_html"'
            )
        self._variables = config_variables(dict.fromkeys(re.findall(r"\$(\w+)", text)), place)
        self._pattern = Pattern(text, self._variables, keeps_apart=True)
        parts = self._pattern.parts
        if not assigned(parts):
            raise ValueError("the pattern reads nothing; put {$name} or {.} where the data is")
        names = [find.name for find in every(Find, parts)]
        place.language.will_search_for({*names, *words_in(self._pattern.expressions)})
        given = {name: path.shape for name, path in self._variables.items()}
        self._layout = layout = layout_of(parts, given)
        self._counted = [loop for loop in loops_in(parts) if any(p in layout.records for p in walk([loop]))]
        """The loops of records, and those around them."""
        self._gives_values = list(layout.shapes) == [DEFAULT_VARIABLE]
        """With `{.}` alone there are no names to read, so the path gives the values themselves."""
        if self._gives_values:
            self.shape = layout.shapes[DEFAULT_VARIABLE].item.listed()
            self.only_selects = form_refusal(self._pattern.expressions, self.shape)
        else:
            self.shape, self.language = Shape(object, 1), VariableLanguage(layout.shapes, place.language)
            self.only_selects = 'this path gives records; use it as "each" or "main"'

    def column(self, context: Context) -> Sequence[Any]:
        results: list[Any] = []
        for item, variables in zip(context.items, variable_rows(self._variables, context), strict=True):
            node_index, events = self._pattern.events(context.page, item, variables, self._counted)
            if self._gives_values:
                values = [value for _, items in assigned_in(events) for value in items]
                results.append(fitted(values, self.shape))
            else:
                results.append(gather_records(events, self._layout, node_index))
        return results
