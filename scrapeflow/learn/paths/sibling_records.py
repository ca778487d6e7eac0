"""Records with no element of their own: a first element, and its siblings up to the next record."""

from dataclasses import dataclass
from itertools import islice

from scrapeflow.learn.paths.steps import tag_step
from scrapeflow.learn.paths.structure import StructurePaths
from scrapeflow.learn.weights import NameCost
from scrapeflow.markup.dom import Node, is_element

_LONGEST_RUN = 80


@dataclass(frozen=True)
class SiblingRecord:
    boundary: str
    """The step that knows a record's first element."""
    members: list[Node]

    def path_to(self, step: str, node: Node) -> str:
        """To what fits the step in this run, and never in the next. `node` is an instance of it."""
        end = f"self::{self.boundary}"
        if node in self.members:
            kind = "*" if is_element(node) else "node()"
            return f"following-sibling::{kind}[{end} or self::{step}][1][not({end})]"
        return f"following-sibling::*[{end} or .//{step}][1][not({end})]//{step}"


def sibling_record_to(structure: StructurePaths, first: Node, node: Node) -> SiblingRecord | None:
    """The run from a record's element to the later sibling that holds the node, if it can be bounded."""
    if not is_element(first):
        return None
    later = list(islice(first.next_siblings, _LONGEST_RUN))
    holder = next((own for own in (node, *node.ancestors) if own in later), None)
    if holder is None:
        return None
    members = later[: later.index(holder) + 1]
    alike = [member for member in members if is_element(member) and member.tag == first.tag]
    taken = {step.xpath for member in alike for step in structure.named(member)}
    # Only a name that siblings share marks every record, and not this one alone.
    others = [member for member in first.parent or () if is_element(member) and member != first]
    for step in structure.named(first):
        is_free = step.cost <= NameCost.LAYOUT and step.xpath not in taken
        if alike and is_free and any(step in structure.named(other) for other in others):
            return SiblingRecord(step.xpath, members)
    return None if alike else SiblingRecord(tag_step(first).xpath, members)
