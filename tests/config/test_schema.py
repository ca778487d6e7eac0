"""`scrapeflow schema` accepts what the docs teach, and knows every key."""

import json
import re
from pathlib import Path

import jsonschema
import pytest

from scrapeflow.cli.schema import config_schema
from scrapeflow.config.jsonc import parse_object
from scrapeflow.config.tree import TOP
from scrapeflow.core.options import Options, keys_of

ROOT = Path(__file__).parents[2]
PACKAGES = r"scrapeflow\.(config|core|http|readers|writers)\."


@pytest.fixture(scope="module")
def schema():
    return json.loads(json.dumps(config_schema()))


def examples():
    for file in sorted(ROOT.glob("configs/**/*.json")):
        if file.name in ("config.json", "base.json"):
            yield str(file), file.read_text()
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        for body in re.findall(r"^```jsonc?\b.*?\n(.*?)^```$", page.read_text(), re.M | re.S):
            if re.match(r'\{.*"(imports|get|extends)":', body, re.S):
                yield page.name, body


def test_every_example_is_valid(schema):
    validator = jsonschema.Draft202012Validator(schema)
    configs = [(name, parse_object(text, name, TOP, [])) for name, text in examples()]
    assert len(configs) > 30
    assert [(name, config) for name, config in configs if not validator.is_valid(config)] == []


def subclasses(kind):
    for inner in kind.__subclasses__():
        yield from (inner, *subclasses(inner))


def described_keys(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
    for inner in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from described_keys(inner)


def test_every_key_that_any_class_declares_is_in_the_schema(schema):
    own = [kind for kind in subclasses(Options) if re.match(PACKAGES, kind.__module__)]
    known = set(described_keys(schema))
    assert {(kind.__name__, key) for kind in own for key in keys_of(kind) if key not in known} == set()


@pytest.mark.parametrize(
    ("config", "is_valid"),
    [
        ({"extends": "a.json", "writer": {"table": "t"}, "imports": {"a": None}}, True),
        ({"extends": ["a.json"], "params": {"n": 3}, "each": "li", "limit": "${n}"}, True),
        ({"writer": {"table": "t"}, "imports": {"a": "a"}}, False),
        ({"extends": "a.json", "limt": "3"}, False),
        ({"extends": 3}, False),
        ({"params": ["a"], "imports": {"a": "a"}}, False),
    ],
)
def test_extends_and_params(schema, config, is_valid):
    assert jsonschema.Draft202012Validator(schema).is_valid(config) == is_valid
