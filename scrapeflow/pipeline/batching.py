"""Gathers inputs and their parts into tasks of a useful size."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scrapeflow.core.document import Document
from scrapeflow.workers.task import Task, Unread

TASK_BYTES = 400_000
_TASK_INPUTS = 128


class Route(NamedTuple):
    """Which block of `pages` reads an input, and with which reader."""

    block_name: str
    reader: str


Piece = tuple[Route, Document | Unread, int]
"""A route, an input or a part of one, and its weight, which is about its size."""


def as_tasks(pieces: Iterable[Piece | None], *, in_order: bool) -> Iterator[Task | None]:
    """A None says that the next piece is not there yet.

    Each block's inputs keep their order. Unless all must be `in_order`, each block fills a task of its own,
    since a site's kinds of page often take turns, and a task for each page would take five times as long.
    """
    filling: dict[str, tuple[Task, int]] = {}
    most_inputs = 1
    for found in pieces:
        if found is None:
            yield from (task for task, _ in filling.values()) if filling else [None]
            filling = {}
            continue
        route, piece, weight = found
        slot = "" if in_order else route.block_name
        task, size = filling.pop(slot, (None, 0))
        # A large input gets tasks of its own, so that a checkpoint can fall before and after it.
        if task and (route != (task.block_name, task.reader) or weight >= TASK_BYTES):
            yield task
            task, size = None, 0
        task = task or Task(route.reader, block_name=route.block_name)
        task.inputs.append(piece)
        if size + weight >= TASK_BYTES or len(task.inputs) >= most_inputs:
            yield task
            # Tasks start small, so that a few slow documents still reach every worker.
            most_inputs = min(most_inputs + 1 + most_inputs // 4, _TASK_INPUTS)
        else:
            filling[slot] = task, size + weight
    yield from (task for task, _ in filling.values())
