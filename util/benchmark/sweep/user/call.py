"""`call.py run|records|to_arrow CONFIG INPUT`: the Python interfaces, leaving counts as --report does."""

import json
import sys
from pathlib import Path

import scrapeflow

interface, config, source = sys.argv[1:]
if interface == "run":
    report = scrapeflow.run(config, source, output="out.jsonl")
    counts = {"written": report.written, "rejected": report.rejected}
elif interface == "to_arrow":
    counts = {"written": scrapeflow.to_arrow(config, source).num_rows, "rejected": 0}
else:
    counts = {"written": sum(1 for _ in scrapeflow.records(config, source)), "rejected": 0}
Path("report.json").write_text(json.dumps(counts))
