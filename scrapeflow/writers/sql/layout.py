"""The tables and columns that a shape of records becomes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from scrapeflow.core.errors import ConfigError, Problem, did_you_mean
from scrapeflow.core.shape import Shape
from scrapeflow.writers.flat import flat_fields
from scrapeflow.writers.sql.sql_types import SqlType

OCCURRENCE = "$occurrence"
Mode = Literal["append", "replace", "upsert", "ignore", "sync"]


@dataclass(eq=False)
class Column:
    name: str
    shape: Shape
    role: Literal["field", "position", "occurrence", "id", "mark", "validity", "bookkeeping"] = "field"
    field: str = ""
    """The name in the config, which an existing table may spell in another case."""
    references: "Column | None" = None
    """The column that this one repeats: in a child table, a part of the parent's key."""
    block_path: str = ""
    """How `field` begins in a child table, such as `sizes.`."""
    is_compared: bool = True
    """Whether a new value in it is a change of its record."""
    # The rest is settled when the table is opened.
    sql_type: SqlType = SqlType("", "unsupported")  # noqa: RUF009
    required: bool = False
    insert_only: bool = False
    """The database refuses an UPDATE that names it, even with the same value."""
    provisional: bool = False
    """This run made the column, and the data may still decide its exact type."""

    @property
    def origin(self) -> "Column":
        return self.references.origin if self.references else self

    @property
    def is_counter(self) -> bool:
        """Only the writing process can number these, because that takes all earlier batches."""
        return self.role in ("occurrence", "id")


@dataclass(eq=False)
class Table:
    name: str
    columns: list[Column]
    key: list[Column]
    """A child's key is its parent's, then its position."""
    block: Shape = field(default_factory=Shape)
    children: dict[str, "Table"] = field(default_factory=dict)
    """By the field that holds the list of blocks."""
    parent: "Table | None" = None
    cascades: bool = True
    """Whether deleting a parent's row deletes its rows here."""
    is_unique: bool = True
    """False if the key only has an index, as in a history."""

    @property
    def links(self) -> list[Column]:
        return [column for column in self.key if column.references]

    @property
    def key_fields(self) -> list[Column]:
        return [column for column in self.key if not column.is_counter]

    @property
    def counter(self) -> Column | None:
        return next((column for column in self.key if column.is_counter), None)

    @property
    def load_order(self) -> list[Column]:
        """The columns as rows hold them: the counter comes last, because it is added last."""
        return sorted((c for c in self.columns if c.role != "mark"), key=lambda column: column.is_counter)

    @property
    def mark(self) -> Column | None:
        """The column that says since when a row is missing. No record has a value for it."""
        return next((column for column in self.columns if column.role == "mark"), None)

    @property
    def counts_occurrences(self) -> bool:
        return bool(self.key) and self.key[-1].role == "occurrence"

    @property
    def key_may_be_null(self) -> bool:
        """With `$occurrence` it may, as a debit has no credit; but a child's row can't point to a null."""
        return (self.counts_occurrences and not self.children) or not self.is_unique

    def with_descendants(self) -> Iterator["Table"]:
        """This table and all below it, parents first."""
        yield self
        for child in self.children.values():
            yield from child.with_descendants()


def lay_out(name: str, shape: Shape, key_names: Sequence[str]) -> Table:
    fields, lists = _split(shape, "")
    by_name = {column.name: column for column in fields}
    if problems := [Problem("key", problem) for problem in _key_problems(key_names, by_name, lists)]:
        raise ConfigError(problems)
    key = [by_name[name] for name in key_names if name != OCCURRENCE]
    if OCCURRENCE in key_names:
        key.append(Column(_unused_name("occurrence", fields), Shape(int), "occurrence"))
        fields.append(key[-1])
    elif not key and lists:
        key.append(Column(_unused_name("_id", fields), Shape(int), "id"))
        fields.insert(0, key[-1])
    root = Table(name, fields, key, shape)
    _add_children(root, lists, "")
    _refuse_equal_names("tables", [table.name for table in root.with_descendants()])
    for table in root.with_descendants():
        _refuse_equal_names(f'columns of "{table.name}"', [column.name for column in table.columns])
    return root


def part_of(table: Table, columns: Sequence[Column], key: Sequence[Column]) -> Table:
    """A table with only some of its columns, for a temporary table that needs no others."""
    return Table(table.name, [column for column in table.columns if column in columns], list(key))


def copy_of(name: str, columns: Sequence[Column], key: Sequence[Column]) -> Table:
    """Another table with columns of the same names and types, in which a key may repeat."""
    copies = {
        column: Column(column.name, column.shape, field=column.field, references=column) for column in columns
    }
    return Table(name, list(copies.values()), [copies[column] for column in key], is_unique=False)


def _split(block: Shape, path: str) -> tuple[list[Column], dict[str, Shape]]:
    """A block's columns, and its lists of blocks."""
    flat = flat_fields(block)
    lists = {name: s for name, s in flat.items() if s.type is dict and s.depth == 1 and s.fields}
    values = {name: shape for name, shape in flat.items() if name not in lists}
    return [Column(name, s, field=path + name, block_path=path) for name, s in values.items()], lists


def _add_children(parent: Table, lists: Mapping[str, Shape], path: str, own_field: str = "") -> None:
    for name, shape in lists.items():
        fields, inner_lists = _split(shape.item, f"{path}{name}.")
        key: list[Column] = []
        for part in parent.key:
            link = f"{own_field}_position" if part.role == "position" and not part.references else part.name
            link = _unused_name(link, [*key, *fields], f"{parent.name}_")
            key.append(Column(link, part.shape, part.role, part.field, references=part))
        key.append(Column(_unused_name("position", [*key, *fields]), Shape(int), "position"))
        child = Table(f"{parent.name}_{name}", [*key, *fields], key, shape.item, parent=parent)
        parent.children[name] = child
        _add_children(child, inner_lists, f"{path}{name}.", name)


def _unused_name(name: str, columns: Sequence[Column], prefix: str = "_") -> str:
    """A name for a column that we add, prefixed until no field has it."""
    taken = any(column.name.lower() == name.lower() for column in columns)
    return _unused_name(prefix + name, columns) if taken else name


def _key_problems(
    names: Sequence[str], columns: Mapping[str, Column], lists: Mapping[str, Shape]
) -> Iterator[str]:
    if list(names) == [OCCURRENCE]:
        yield f"{OCCURRENCE} counts equal keys, so name the fields of the key beside it"
    for position, name in enumerate(names):
        if name in names[:position]:
            yield f'"{name}" is named twice'
        elif name in lists or (name in columns and columns[name].shape.depth):
            yield f'"{name}" is a list, and a key takes single values; end its chain with "one" or "join"'
        elif name not in columns and name != OCCURRENCE:
            yield f'"{name}" is not a field{did_you_mean(name, [*columns, OCCURRENCE])}'


def _refuse_equal_names(what: str, names: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if not name or "\0" in name:
            raise ValueError(f"{name!r} can't be a name in a database; rename it")
        if name.lower() in seen:
            raise ValueError(f'the {what} "{seen[name.lower()]}" and "{name}" would be one; rename a field')
        seen[name.lower()] = name
