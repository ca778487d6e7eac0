import pytest

READER = """
import scrapeflow

class Commented(scrapeflow.Reader):
    def read(self, document):
        return [line for line in document.text.split() if line[0] != "#"]

    def load(self, document):
        page = super().load(document)
        page.skipped.update(n for n, line in enumerate(document.text.split()) if line[0] == "#")
        return page
"""


@pytest.mark.parametrize(
    ("where", "summary"),
    [([], "5 read, 2 written, 3 skipped"), ([[".", {"matches": "a"}]], "5 read, 1 written, 4 skipped")],
)
def test_records_that_a_reader_passes_over_count_as_read_and_skipped(shell, where, summary):
    config = {"reader": shell.write("mine.py", READER) + ":Commented", "where": where, "imports": {"x": "."}}
    outcome = shell.run(config, shell.write("a.txt", "a #1 b #2"), shell.write("b.txt", "#3"))
    assert summary in outcome.err
