import pytest

import scrapeflow

CONFIG = {"imports": {"tags": ["tags", "upper"]}}


def test_a_map_runs_on_a_list_that_its_path_does_not_declare(shell):
    shell.write("a.jsonl", '{"tags": ["a"]}\n{"tags": "b"}')
    assert shell.run(CONFIG, "a.jsonl").data == [{"tags": ["A"]}, {"tags": "B"}]
    assert [record.tags for record in scrapeflow.records(CONFIG, "a.jsonl")] == [["A"], "B"]


@pytest.mark.parametrize("output", ["out.db", "out.parquet", "out.xlsx"])
def test_a_typed_output_says_how_to_declare_it(shell, output):
    outcome = shell.run(CONFIG, shell.write("a.jsonl", '{"tags": "b"}\n{"tags": ["a"]}'), "-o", output)
    assert outcome.status == 1
    assert "line 2, field tags" in outcome.err and "[*]" in outcome.err
    assert "to_array" in shell.run({"tags": ["tags[*]", "upper"]}, "a.jsonl", "-o", output).err
    assert shell.run({"tags": ["to_array(tags)[*]", "upper"]}, "a.jsonl", "-o", output).status == 0
