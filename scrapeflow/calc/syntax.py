"""An expression's text and its syntax tree. Python only parses it; nothing here is executed."""

import ast
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from scrapeflow.core.errors import show

MOST_CHARACTERS = 2000
MOST_LEVELS = 60
_TOO_DEEP = f"it is nested more than {MOST_LEVELS} deep; give a part of it a field of its own"


class ExpressionError(ValueError):
    """A fault of an expression, whose message already says where it is."""


class ExpressionText:
    def __init__(self, text: str) -> None:
        if len(text) > MOST_CHARACTERS:
            raise ExpressionError(f"an expression has at most {MOST_CHARACTERS} characters")
        self._text = text.strip()
        if not self._text:
            raise ExpressionError('an expression follows "calc:", as in "calc:qty * price"')
        self.tree = self._parse()

    def _parse(self) -> ast.expr:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                tree = ast.parse(self._text, mode="eval").body
        except SyntaxError as error:
            place = _place(error.lineno or 1, error.offset or len(self._text) + 1)
            advice = 'write == to compare, and field("Unit price") for a name that Python can\'t spell'
            raise ExpressionError(f"{place} of {show(self._text)}: {error.msg}; {advice}") from None
        except (RecursionError, MemoryError):
            raise ExpressionError(_TOO_DEEP) from None
        level: list[ast.AST] = [tree]
        for _ in range(MOST_LEVELS):
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level:
            raise ExpressionError(_TOO_DEEP)
        return tree

    def spelling(self, node: ast.expr) -> str:
        """As it is written: the tree has turned 0.10 into a float, and normalised the letters of names."""
        return ast.get_source_segment(self._text, node) or ""

    @contextmanager
    def pointing_at(self, node: ast.expr) -> Iterator[None]:
        """Gives a ValueError this place, unless it has a more exact one."""
        try:
            yield
        except ExpressionError:
            raise
        except ValueError as error:
            # The tree counts bytes.
            before = self._text.encode().splitlines()[node.lineno - 1][: node.col_offset].decode()
            place = _place(node.lineno, len(before) + 1)
            raise ExpressionError(f"{place}, {show(self.spelling(node))}: {error}") from None


def _place(line: int, character: int) -> str:
    return f"at character {character}" if line == 1 else f"at line {line}, character {character}"
