"""trafilatura, on one core."""

import json
import sys
from pathlib import Path

import trafilatura

with open("out.jsonl", "w", encoding="utf-8") as out:
    for path in sorted(Path(sys.argv[1]).glob("*.html")):
        text = trafilatura.extract(path.read_bytes(), include_comments=False)
        print(json.dumps({"text": text}, ensure_ascii=False), file=out)
