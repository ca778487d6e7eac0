"""One kind of job that can be had at any size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

USER_CODE = Path(__file__).resolve().parent / "user"


@dataclass(frozen=True)
class Case:
    name: str
    write: Callable[..., object]
    """Makes the input files, as for `Bench.input`."""
    size: int
    """The larger of the two sizes, in rows, cards, files or whatever `write` counts."""
    config: dict[str, Any] | Callable[[int], dict[str, Any]]
    target: str | None = "out.jsonl"
    """What `-o` gets: a file, "postgresql" or "mariadb" for a throwaway server, or None for the config's."""
    options: Sequence[str] = ()
    counts: Callable[[int], tuple[int, int]] = lambda size: (size, 0)
    """How many records must be written and rejected."""
    flat_memory: bool = True
    """False where a whole document has to be held."""
    second_run: bool = False
    """The run that is timed finds the output of an equal one."""
    interface: Literal["command", "run", "records", "to_arrow"] = "command"


def one_record(size: int) -> tuple[int, int]:
    return 1, 0
