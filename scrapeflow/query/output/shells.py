"""The formats bash and cmd: commands that set variables, and do nothing else whatever a page says."""

import re
import sys
from collections.abc import Mapping, Sequence

from scrapeflow.core.errors import ConfigError, RunError
from scrapeflow.query.output.printer import Printer
from scrapeflow.query.output.values import as_text
from scrapeflow.query.page_state import RESULT
from scrapeflow.xquery.items import Assignment

_LONGEST_CMD_LINE = 8191


class _Shell(Printer):
    """Prints at the end, so a command that fails sets nothing."""

    def __init__(self, options: Mapping[str, str], names: Sequence[str]) -> None:
        super().__init__(options, names)
        for name in names:
            if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
                raise ConfigError(f'a shell has no variable "{name}"; use only ASCII letters, digits and _')
        # A variable that matched nothing must not keep its value from an earlier call.
        self._values: dict[str, list[str]] = {name: [] for name in names}

    def statements(self, name: str, values: list[str]) -> list[str]:
        raise NotImplementedError

    def add(self, page: object, assignments: list[Assignment], *, is_pattern: bool) -> None:
        for name, value in assignments:
            texts = [as_text(item, self.node_format).replace("\0", "\ufffd") for item in value]
            self._values.setdefault(name or RESULT, []).extend(texts)

    def finish(self) -> None:
        lines = [line for name, values in self._values.items() for line in self.statements(name, values)]
        self.write("".join(f"{line}\n" for line in lines))


class Bash(_Shell):
    def statements(self, name: str, values: list[str]) -> list[str]:
        words = " ".join(map(_bash_word, values))
        # `unset` drops old elements, and the integer attribute, under which bash would evaluate the text.
        return [f"unset -v {name}; {name}={words if len(values) == 1 else f'({words})'};"]


def _bash_word(text: str) -> str:
    """Also right under `eval $(…)` without quotes, where bash first splits words and expands globs."""
    escaped = re.sub(r"[\0-\x1f\x7f'\\*?\[(]| (?= )", lambda found: f"\\x{ord(found[0]):02x}", text)
    return f"'{text}'" if escaped == text else f"$'{escaped}'"


class Cmd(_Shell):
    def statements(self, name: str, values: list[str]) -> list[str]:
        texts = list(map(_cmd_text, values))
        if texts != values:
            message = f"warning: {name} holds line ends or signs that cmd would act on; they were replaced"
            print(message, file=sys.stderr)
        lines = [f'SET "{name}={texts[0] if texts else ""}"']
        if len(texts) > 1:
            lines += [f'SET "{name}[{index}]={text}"' for index, text in enumerate(texts)]
        if max(len(line.encode("utf-16-le", "replace")) // 2 for line in lines) > _LONGEST_CMD_LINE:
            raise RunError(f"{name} is too long for cmd, whose lines hold {_LONGEST_CMD_LINE} characters")
        return lines


def _cmd_text(text: str) -> str:
    """No quoting holds in all of cmd's modes, so what it could act on in any of them is changed."""
    text = re.sub(r"\r\n|[\0-\x08\n-\x1f]", " ", text)
    if re.search(r"[&|<>^()]", text):
        text = text.replace('"', "'")
    # Percent-encoded URLs stay as they are; names of variables such as %PATH% or !x:a=b! don't.
    if re.search(r"%(?![0-9A-Fa-f]{2})[^\s%]", text) and text.count("%") > 1:
        text = text.replace("%", "%%")
    return text.replace("^", "^^").replace("!", "^!") if re.search(r"![^\s!][^!]*!", text) else text
