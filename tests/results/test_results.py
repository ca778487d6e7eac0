"""Users' models as a config's `result`."""

import json
import pickle
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum, IntEnum
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal
from uuid import UUID

import pytest
from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasPath,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ByteSize,
    ConfigDict,
    Field,
    HttpUrl,
    Json,
    PlainSerializer,
    PlainValidator,
    PositiveInt,
    RootModel,
    StrictInt,
    ValidationError,
    WrapValidator,
    computed_field,
    create_model,
    field_serializer,
    field_validator,
    model_serializer,
    model_validator,
)
from typing_extensions import TypeAliasType, TypedDict

import scrapeflow
from scrapeflow import BadRecordError, ConfigError, Result

pytestmark = pytest.mark.usefixtures("shell")


def written(model, text, imports=None, suffix="csv", **config):
    """The records as the JSON writer gives them; by default each column is imported by its name."""
    Path(f"in.{suffix}").write_text(text)
    imports = imports or {name: name for name in text.partition("\n")[0].split(";")}
    Path("out.json").unlink(missing_ok=True)
    scrapeflow.run({"result": model, "imports": imports, **config}, f"in.{suffix}", output="out.json")
    return json.loads(Path("out.json").read_text(), parse_float=Decimal)


def cell(annotation, text, default=..., **config):
    model = create_model("Row", __base__=Result, id=(int, ...), v=(annotation, default))
    return written(model, f"id;v\n1;{text}\n", **config)[0]["v"]


def refusal(function, *arguments, **keywords):
    with pytest.raises(BadRecordError) as caught:
        function(*arguments, **keywords)
    return caught.value.reject


class Size(Enum):
    SMALL = "S"


class Level(IntEnum):
    LOW = 1

    @classmethod
    def _missing_(cls, value):
        return cls.LOW if value == "low" else None


class Stars(IntEnum):
    ONE = 1


Money = TypeAliasType("Money", Decimal)
ID = "12345678-1234-5678-1234-567812345678"


@pytest.mark.parametrize(
    ("annotation", "text", "expected"),
    [
        (int, "1 200", 1200),
        (PositiveInt, "7", 7),
        (int | None, "", None),
        (Decimal, "£18.40", Decimal("18.40")),
        (Money, "7,25", Decimal("7.25")),
        (Annotated[Decimal, Field(decimal_places=2)], "7,25", Decimal("7.25")),
        (bool, "Yes", True),
        (date, "4 March 2025", "2025-03-04"),
        (date | datetime, "2025-03-04 10:00", "2025-03-04T10:00:00"),
        (date | datetime, "2025-03-04", "2025-03-04"),
        (time, "12:30", "12:30:00"),
        (AwareDatetime, "2025-03-04 10:00 +01:00", "2025-03-04T10:00:00+01:00"),
        (Size, "S", "S"),
        (Stars, "1", 1),
        (Level, "low", 1),
        (Literal[1, 2], "2", 2),
        (Literal[Size.SMALL] | Size, "S", "S"),
        (HttpUrl, "https://example.com", "https://example.com/"),
        (UUID, ID, ID),
        (ByteSize, "2 KiB", 2048),
        (int | str, "00420", "00420"),
        (int | float, "7,25", Decimal("7.25")),
        (float | Literal["n/a"], "n/a", "n/a"),
        (Json[list[int]], "[1, 2]", [1, 2]),
        (Json, "[1]", [1]),
        (Annotated[int, BeforeValidator(lambda text: text.removeprefix("No-"))], "No-5", 5),
        (Annotated[int, AfterValidator(lambda number: number * 2)], "5", 10),
        (Annotated[int, PlainValidator(len)], "abc", 3),
        (Annotated[int, WrapValidator(lambda text, check: check(text[1:]) + 1)], "-5", 6),
        (Annotated[list[int], BeforeValidator(str.split)], "1 2", [1, 2]),
        (Annotated[set[int], BeforeValidator(str.split)], "10 9 10", [9, 10]),
        (Annotated[date, PlainSerializer(lambda day: day.year)], "2025-03-04", 2025),
        (Annotated[int, PlainSerializer(str, return_type=str)] | None, "5", "5"),
    ],
)
def test_text_becomes_the_declared_type(annotation, text, expected):
    assert cell(annotation, text) == expected


def as_it_came(annotation):
    return Annotated[annotation, BeforeValidator(lambda value: value)]


MISREAD = [(int, "1.000"), (int, "1_000"), (float, "NaN"), (Decimal, "Infinity"), (datetime, "1705312800")]


@pytest.mark.parametrize("wrap", [lambda a: a, as_it_came, lambda a: a | Literal["n/a"], lambda a: a | None])
@pytest.mark.parametrize(("annotation", "text"), MISREAD)
def test_what_pydantic_would_misread_is_refused(annotation, text, wrap):
    reject = refusal(cell, wrap(annotation), text)
    assert (reject.field, reject.value, reject.line) == ("v", text, 2)


def holders(annotation):
    plain = create_model("Plain", v=(annotation, ...))
    yield plain, lambda v: {"v": v}
    yield create_model("Outer", items=(list[plain] | None, None)), lambda v: {"items": [{"v": v}]}
    yield create_model("Own", __base__=Result, v=(annotation, ...)), lambda v: {"v": v}
    yield dataclass(type("Data", (), {"__annotations__": {"v": annotation}})), lambda v: {"v": v}
    yield TypedDict("Keys", {"v": annotation}), lambda v: {"v": v}
    yield RootModel[list[annotation]], lambda v: [v]
    yield TypeAliasType("Alias", annotation), lambda v: v
    yield dict[str, annotation], lambda v: {"k": v}
    yield tuple[str, annotation], lambda v: ["a", v]


@pytest.mark.parametrize(("annotation", "text"), [*MISREAD, (datetime, 1705312800), (date, 0), (time, 1230)])
def test_it_is_refused_at_any_depth(annotation, text):
    good = {datetime: "2024-01-15 10:00", date: "15 Jan 2024", time: "12:30"}.get(annotation, "1 000")
    for holder, wrap in holders(annotation):
        model = create_model("Row", __base__=Result, held=(holder, ...))
        model(held=wrap(good))
        with pytest.raises(ValidationError):
            model(held=wrap(text))


def test_compact_dates_are_dates_and_conventions_reach_every_field():
    assert cell(datetime, "20250304") == cell(as_it_came(datetime), "20250304") == "2025-03-04T00:00:00"
    assert cell(as_it_came(int), "1.000", decimal=",") == 1000
    assert cell(as_it_came(date), "04/07/2025", dayfirst=True) == "2025-07-04"


def test_a_plain_model_that_we_nest_is_unchanged_for_its_other_users():
    class Plain(BaseModel):
        count: int
        parts: list["Plain"] = []

    class Row(Result):
        plain: Plain

    assert Row(plain={"count": 1, "parts": [{"count": "1 000"}]}).plain.parts[0].count == 1000
    assert Plain(count="1_000").count == 1000


def test_defaults_stand_in_for_nothing_but_never_for_zero():
    assert [cell(int, text, 99) for text in ("", "0")] == [99, 0]
    assert cell(as_it_came(int), "", 99) == 99
    assert cell(Annotated[int | None, Field(gt=0)], "", 99) is None
    assert cell(Decimal, "", 0) == 0


def test_constraints_name_the_field_and_value():
    reject = refusal(cell, PositiveInt, "-3")
    assert (reject.field, reject.value, reject.message) == ("v", -3, "Input should be greater than 0")
    assert "'S'" in refusal(cell, Size, "XL").message
    assert "there is no value" in refusal(cell, int, "").message


def test_strict_fields_need_a_filter():
    class Loose(Result):
        v: StrictInt

    class Tight(Result, strict=True):
        v: int

    for model in (Loose, Tight):
        with pytest.raises(ConfigError, match="is strict; end the chain with int"):
            written(model, "v\n5\n")
        assert written(model, "v\n5\n", {"v": ["v", "int"]}) == [{"v": 5}]


def test_validators_of_every_mode():
    class Row(Result):
        first: str
        last: str
        age: int
        note: str = ""

        @model_validator(mode="before")
        @classmethod
        def split_name(cls, row):
            first, last = row["name"].split()
            return {**row, "first": first, "last": last}

        @field_validator("age", mode="before")
        @classmethod
        def words(cls, text):
            return {"ten": 10}.get(text, text)

        @field_validator("last")
        @classmethod
        def shout(cls, text, info):
            return f"{text.upper()} ({info.data['first'][0]})"

        @model_validator(mode="after")
        def adult(self):
            assert self.age < 150, "too old"
            self.note = "child" if self.age < 18 else "adult"
            return self

    assert written(Row, "name;age\nAda King;ten\n") == [
        {"first": "Ada", "last": "KING (A)", "age": 10, "note": "child"}
    ]
    reject = refusal(written, Row, "name;age\nAda King;36\nOld Tom;200\n")
    assert (reject.line, reject.field) == (3, None)
    assert reject.message.startswith("too old")


def test_an_error_in_a_validator_is_a_reject(shell):
    model = create_model("Row", __base__=Result, v=(Annotated[int, AfterValidator(lambda n: 6 // n)], ...))
    assert written(model, "v\n2\n0\n3\n", rejects="bad.jsonl") == [{"v": 3}, {"v": 2}]
    assert [(r["line"], r["message"][:17]) for r in shell.lines("bad.jsonl")] == [(3, "ZeroDivisionError")]


def test_a_value_that_breaks_its_annotation_never_reaches_a_writer():
    reject = refusal(cell, Annotated[int, AfterValidator(str)], "5")
    assert (reject.field, "declares int" in reject.message) == ("v", True)
    assert refusal(cell, Annotated[float, AfterValidator(lambda _: float("nan"))], "5").code == "bad_number"


def test_aliases():
    class Row(Result):
        name: str = Field(alias="Product Name")
        sku: str = Field(validation_alias=AliasChoices("SKU", "Code"))
        first: str = Field(validation_alias=AliasPath("tags", 0))
        second: str = Field(validation_alias=AliasPath("tags", 1))

    class Aliased(Row, serialize_by_alias=True):
        pass

    text, rest = "a;b;c\nDesk;7;x y\n", {"sku": "7", "first": "x", "second": "y"}
    for key in ("name", "Product Name"):
        imports = {key: "a", "Code": "b", "tags": ["c", {"split": " "}]}
        assert written(Row, text, imports) == [{"name": "Desk", **rest}]
        assert written(Aliased, text, imports) == [{"Product Name": "Desk", **rest}]


def test_serializers_computed_and_excluded_fields_shape_the_table(shell):
    import sqlite3

    class Row(Result):
        price: Decimal
        day: date
        count: int = Field(exclude=True)

        @computed_field
        @property
        def total(self) -> "Decimal":
            return self.price * self.count

        @computed_field
        @cached_property
        def many(self) -> int:
            return self.count * 10

        @field_serializer("day")
        def year(self, day) -> "int":
            return day.year

    text = "price;day;count\n2,50;2025-03-04;3\n"
    assert written(Row, text) == [
        {"price": Decimal("2.50"), "day": 2025, "total": Decimal("7.50"), "many": 30}
    ]
    scrapeflow.run({"result": Row, "imports": {n: n for n in Row.model_fields}}, "in.csv", output="o.db")
    types = {row[1]: row[2] for row in sqlite3.connect("o.db").execute("PRAGMA table_info(records)")}
    assert "INT" in types["day"] and "INT" in types["many"] and types["total"] == types["price"]


def test_a_model_serializer_may_change_values_but_not_add_columns():
    class Row(Result):
        v: int

        @model_serializer(mode="wrap")
        def spell(self, dump):
            return {"v": f"#{dump(self)['v']}"} if self.v else {"other": 1}

    assert written(Row, "v\n5\n") == [{"v": "#5"}]
    assert refusal(written, Row, "v\n0\n").field == "other"


def test_nested_models_with_defaults_aliases_and_extras():
    class Part(BaseModel):
        model_config = ConfigDict(extra="allow")
        size: Size = Field(alias="Size")
        stock: int = 0

    class Row(Result, extra="allow"):
        parts: list[Part]

    part = {"size": ["@id", "one"], "stock": ["css:b", "max_one"], "tag": "name()"}
    imports = {"parts": {"each": "css:p", "imports": part}, "a.b": {"value": 1}}
    assert written(Row, "<p id=S><b>4</b><p id=S>", imports, "html") == [
        {"parts": [{"size": "S", "stock": 4, "tag": "p"}, {"size": "S", "stock": 0, "tag": "p"}], "a.b": 1}
    ]
    assert refusal(written, Row, "<p id=S><p id=X>", imports, "html").field == "parts[1].size"


def test_imports_and_model_must_agree():
    class Row(Result):
        name: str
        price: Any

    with pytest.raises(ConfigError) as caught:
        written(Row, "<p>", {"name": "css:p", "prise": "css:p"}, "html")
    assert [problem.place for problem in caught.value.problems] == [
        "imports.name",
        "imports.prise",
        "imports",
    ]
    assert 'did you mean "price"' in str(caught.value)


def test_a_plugin_file_with_postponed_annotations_works_in_workers(shell):
    shell.write(
        "models.py",
        """from __future__ import annotations
from decimal import Decimal
from typing import TYPE_CHECKING
from pydantic import computed_field
from scrapeflow import Result, field, map_filter
if TYPE_CHECKING:
    from scrapeflow import Node

@map_filter
def tag_of(node: Node) -> str:
    return node.tag

class Order(Result):
    lines: list[Line] = field("css:li")

    @computed_field
    def total(self) -> Decimal:
        return sum(line.price for line in self.lines)

class Line(Result):
    price: Decimal = field(".")
    tag: str = field(".", "tag_of")
""",
    )
    for number in range(300):
        shell.write(f"pages/{number}.html", "<li>1,50<li>2")
    shell.write("config.json", {"result": "models.py:Order"})
    lines = [{"price": 1.5, "tag": "li"}, {"price": 2, "tag": "li"}]
    assert shell.process("config.json", "pages", "--jobs", 2).data == [{"lines": lines, "total": 3.5}] * 300


def test_a_model_that_names_an_unknown_type_is_one_config_error(shell):
    shell.write(
        "m.py", "import scrapeflow\nclass Row(scrapeflow.Result):\n    a: 'Nope' = scrapeflow.field('a')"
    )
    outcome = shell.run({"result": "m.py:Row"}, shell.write("in.csv", "a\n1\n"))
    assert (outcome.status, "Nope" in outcome.err, "imports" in outcome.err) == (2, True, False)


@pytest.mark.filterwarnings("error")
def test_generic_records_keep_any_name_and_pickle(shell):
    names = ["json", "copy", "schema", "_id", "model_dump", "model_name", "size (cm)", "class", "Config"]
    imports = {name: {"value": name} for name in names}
    imports |= {
        "price": ["css:b", "one", "decimal"],
        "parts": {"each": "css:i", "imports": {"n": [".", "one"]}},
    }
    (record,) = scrapeflow.records({"imports": imports}, shell.write("a.html", "<b>1,50</b><i>x</i>"))
    assert isinstance(record, Result)
    assert (record.json, record._id, record.price, record.parts[0].n) == ("json", "_id", Decimal("1.50"), "x")
    assert record.model_dump() == {**{n: n for n in names}, "price": Decimal("1.50"), "parts": [{"n": "x"}]}
    assert pickle.loads(pickle.dumps(record)) == record
