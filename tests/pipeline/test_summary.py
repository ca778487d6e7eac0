"""What the summary says of a run."""

import time

import scrapeflow


def test_the_seconds_include_the_request_that_chooses_the_reader(serve, shell):
    def slow(asked):
        time.sleep(0.5)
        return 200, "sku,n\nA,1\n", {"Content-Type": "text/csv"}

    report = scrapeflow.run({"imports": {"sku": "sku"}}, serve({"/": slow}).url, output="out.jsonl")
    assert report.written == 1 and report.seconds >= 0.5
