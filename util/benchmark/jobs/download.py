"""One large file, downloaded over loopback."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from util.benchmark.bench import Bench
from util.benchmark.inputs import script_site
from util.benchmark.inputs.listing_site import server
from util.benchmark.job import Failure, Job, MemoryUnder, Record
from util.benchmark.outputs import json_lines

CONFIG = {"imports": {"file": ["css:a", "one", {"download": "files"}]}}


def job(bench: Bench) -> Iterator[Job]:
    megabytes = bench.scaled(1000)

    def output(folder: Path) -> Iterator[Record]:
        for record in json_lines("out.jsonl")(folder):
            with (folder / record["file"]).open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
                if file.tell() != megabytes * 10**6 or digest[:32] not in record["file"]:
                    raise Failure(f"{record['file']} is not whole")
            yield record

    with server(script_site.__file__) as origin:
        ours = bench.scrapeflow(CONFIG, f"{origin}/link/{megabytes}", "-o", "out.jsonl", output=output)
        yield Job(f"a download of {megabytes:,} MB", 1, [ours], [MemoryUnder(250)])
