"""Every spelling of a config names its faults at the place where the user wrote them."""

import jsonschema
import pytest

import scrapeflow
from scrapeflow import Result, field
from scrapeflow.config.load import load_config


def places(config):
    with pytest.raises(scrapeflow.ConfigError) as caught:
        scrapeflow.records({"reader": "html", **config}, [])
    return [problem.place for problem in caught.value.problems]


def test_fields_named_like_keys_keep_their_names_in_the_short_spelling():
    get = {"each": "//a[", "imports": {"find": "//b[", "get": {"each": ["i", "nosuch"]}}}
    assert places({"find": "li", "get": get}) == ["get.each", "get.imports.find", "get.imports.get.each[1]"]


def test_a_full_block_inside_a_short_one_keeps_its_own_keys():
    assert places({"get": {"a": {"each": "//b[", "imports": {"c": "//d["}}}}) == [
        "get.a.each",
        "get.a.imports.c",
    ]


def test_a_models_faults_are_at_its_fields_and_the_configs_at_their_keys():
    class Size(Result):
        label: str = field("css:b", "nosuch")

    class Shirt(Result):
        name: str = field("//h1[")
        sizes: list[Size] = field("css:li", where=["//i["])
        price: str = field("css:p")

    found = places({"result": Shirt, "imports": {"price": ["//p[", "one"]}})
    assert found == ["Shirt.name", "Shirt.sizes.where[0]", "Shirt.sizes.label[1]", "imports.price[0]"]


def test_faults_of_grammar_and_of_paths_are_reported_together():
    imports = {
        "a": [None, "nosuch"],
        "b": {"any": [["//b[", 3]]},
        "c": {"limit": 0, "imports": {"d": "//d["}},
    }
    assert sorted(places({"imports": imports})) == [
        "imports.a[0]",
        "imports.a[1]",
        "imports.b.any[0][0]",
        "imports.b.any[0][1]",
        "imports.c.imports.d",
        "imports.c.limit",
    ]


def test_the_reader_of_a_linked_block_has_its_place():
    block = {"follow": "css:a", "reader": {"type": "csv", "sep": ";"}, "imports": {"a": "a"}}
    assert places({"imports": {"more": block}}) == ["imports.more.reader.sep"]


@pytest.mark.parametrize(
    ("config", "keys"),
    [
        ({"a.b": ["p", "one"]}, ("imports", "a.b", 0)),
        ({"imports": {"a.b": "p"}}, ("imports", "a.b")),
        ({"get": {"a.b": ["p"]}}, ("get", "a.b", 0)),
    ],
)
def test_a_location_leads_to_the_path_in_the_file(config, keys):
    assert load_config(config).block.fields["a.b"].start.location.keys == keys


def test_short_paths_follow_the_language_of_their_block(shell):
    page = shell.write("a.html", '<script>{"items": [{"a": 1}, {"a": 2}]}</script>')
    config = {"find": ["script", {"from_json": "items"}], "get": {"a": "a"}}
    assert shell.run(config, page).data == [{"a": 1}, {"a": 2}]


def test_the_schema_knows_every_spelling(shell):
    validator = jsonschema.Draft202012Validator(shell.command("schema").data)
    nested = {"follow": "a", "reader": "csv", "inline": True, "imports": {"b": {"column": "B"}}}
    for config in (
        {
            "find": "li",
            "get": {"a": {"find": "b", "get": {"c": "."}}},
            "next": {"param": "p", "value": ["a"]},
        },
        {
            "imports": {"a": nested, "b": [{"any": ["a", {"value": 1}]}, {"split": ","}]},
            "csvoutfile": "a.csv",
        },
        {"imports": {"a": "a"}, "http": {"retries": "${N}"}, "login": {"url": "http://a.test", "fields": {}}},
    ):
        validator.validate(config)
    for keys in (
        {"imports": {"a": nested | {"folow": "a"}}},
        {"imports": {"a": {"any": []}}},
        {"limit": 0},
        {"next": {"from": 1}},
        {"login": {"url": "http://a.test", "fields": {}, "check": []}},
    ):
        assert not validator.is_valid({"imports": {"a": "a"}} | keys)


def test_a_config_with_an_object_of_options_is_not_taken_for_bare_fields():
    assert places({"reader": {"type": "html"}, "fieldz": {"a": "p"}}) == ["fieldz", "imports"]


@pytest.mark.parametrize("key", ["find", "each"])
def test_a_nested_block_with_get_has_short_paths(shell, key):
    config = {"find": "li", "get": {"parts": {key: "b.part", "get": {"n": "//i"}}}}
    page = shell.write("a.html", "<li><b class=part><i>1</i></b><b class=part><i>2</i></b>")
    assert shell.run(config, page).data == [{"parts": [{"n": "1"}, {"n": "2"}]}]
