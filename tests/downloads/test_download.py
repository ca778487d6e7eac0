import gzip
import hashlib
import sqlite3
import threading
from contextlib import closing

import pytest

PDF, PNG = b"%PDF-1.7 sheet", b"\x89PNG\r\n\x1a\n picture"
IMPORTS = {"file": ["css:a", "max_one", {"download": "files"}]}


def name_of(content, suffix):
    return f"files/{hashlib.sha256(content).hexdigest()[:32]}.{suffix}"


def listing(*links):
    return "".join(f'<li><a href="{link}">x</a>' for link in links)


def files_in(shell):
    found = (path for path in shell.folder.glob("files/**/*") if path.is_file() and path.stat().st_size)
    return {
        str(path.relative_to(shell.folder)): path.read_bytes() for path in found if path.name != ".downloads"
    }


def test_files_are_named_by_content_and_type(serve, crawl, shell):
    hostile = {"Content-Disposition": 'attachment; filename="../../x.sh"', "Content-Type": "application/x-sh"}
    site = serve(
        {
            "/": listing("/a.php", "/moved", "/b.jpg", "/..%2Frun.sh", "/t.csv") + "<li>none",
            "/a.php": (200, PDF, {"Content-Type": "application/octet-stream"}),
            "/moved": (302, "", {"Location": "/a.php"}),
            "/b.jpg": (200, PNG, {"Content-Type": "image/jpeg"}),
            "/..%2Frun.sh": (200, b"echo", hostile),
            "/t.csv": (
                200,
                gzip.compress(b"a,b"),
                {"Content-Type": "text/plain", "Content-Encoding": "gzip"},
            ),
        }
    )
    contents = [(PDF, "pdf"), (PDF, "pdf"), (PNG, "png"), (b"echo", "bin"), (b"a,b", "csv")]
    outcome = crawl(site.url, imports=IMPORTS)
    assert [record["file"] for record in outcome.data] == [*(name_of(*pair) for pair in contents), None]
    assert files_in(shell) == {name_of(*pair): pair[0] for pair in contents}


def test_an_unchanged_file_is_not_sent_again(serve, crawl, shell):
    version, sent = [PDF], []

    def sheet(asked):
        tag = f'"{len(version[0])}"'
        if asked.headers["If-None-Match"] == tag:
            return 304, ""
        sent.append(version[0])
        return 200, version[0], {"ETag": tag}

    site = serve({"/": listing("/latest"), "/latest": (302, "", {"Location": "/a.pdf"}), "/a.pdf": sheet})
    for _ in range(2):
        assert crawl(site.url, imports=IMPORTS, http={"cache": "c"}).data == [{"file": name_of(PDF, "pdf")}]
    assert sent == [PDF]
    offline = crawl(site.url, imports=IMPORTS, http={"cache": "c", "offline": True})
    assert offline.data == [{"file": name_of(PDF, "pdf")}]
    (shell.folder / name_of(PDF, "pdf")).unlink()
    crawl(site.url, imports=IMPORTS)
    version[0] = PDF + b"2"
    assert crawl(site.url, imports=IMPORTS).data == [{"file": name_of(PDF + b"2", "pdf")}]
    assert sorted(files_in(shell).values()) == [PDF, PDF + b"2"]


def test_a_failed_download_makes_its_record_bad(serve, crawl, shell):
    other = serve({"/a.pdf": PDF})
    faults = {
        "/absent.pdf": "404",
        "/private/a.pdf": "robots.txt",
        f"{other.url}/a.pdf": "not a start host",
        "/away.pdf": "not a start host",
        "/large.pdf": "larger than 1000 bytes",
        "/endless.pdf": "larger than 1000 bytes",
        "/packed.pdf": "larger than 1000 bytes",
        "/cut.pdf": "broke off",
        "/notice.pdf": "a web page came in place of the PDF file",
        "javascript:get()": "no link to a file",
        (shell.folder / shell.write("own.pdf", PDF)).as_uri(): "local file",
    }
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/": listing("/a.pdf", *faults),
            "/a.pdf": PDF,
            "/away.pdf": (302, "", {"Location": f"{other.url}/a.pdf"}),
            "/large.pdf": bytes(1001),
            "/endless.pdf": lambda asked: (200, iter(lambda: bytes(500), None)),
            "/packed.pdf": (200, gzip.compress(bytes(5000)), {"Content-Encoding": "gzip"}),
            "/cut.pdf": (200, PDF, {"Content-Length": 99, "Connection": "close"}),
            "/notice.pdf": "<!DOCTYPE html><p>Wartung",
        }
    )
    outcome = crawl(site.url, imports=IMPORTS, rejects="bad.jsonl", limits={"download_bytes": 1000})
    assert outcome.data == [{"file": name_of(PDF, "pdf")}]
    for line, cause in zip(shell.lines("bad.jsonl"), faults.values(), strict=True):
        assert cause in str(line)
    assert (files_in(shell), other.log) == ({name_of(PDF, "pdf"): PDF}, [])


def test_a_download_that_breaks_off_starts_again(serve, crawl, shell):
    answers = iter([(200, PDF + b"and more", {"Content-Length": 99, "Connection": "close"}), PDF])
    crawl(serve({"/": listing("/a"), "/a": lambda asked: next(answers)}).url, imports=IMPORTS)
    assert files_in(shell) == {name_of(PDF, "pdf"): PDF}


@pytest.mark.parametrize(
    ("links", "arguments", "status"), [(["/a", "/absent"], [], 1), (["/a"], ["--dry-run"], 0)]
)
def test_a_run_that_does_not_commit_leaves_no_folder(serve, shell, links, arguments, status):
    site = serve({"/": listing(*links), "/a": PDF})
    config = {"start": site.url, "each": "css:li", "imports": IMPORTS}
    assert shell.run(config, "-o", "out.json", *arguments).status == status
    assert "/a" in site.asked
    assert [path.name for path in shell.folder.iterdir()] == ["config.json"]


def test_a_killed_run_leaves_no_half_file(serve, shell):
    is_halfway, may_end = threading.Event(), threading.Event()

    def blocks():
        # More than the sockets hold, so the run has written some of it.
        yield PDF + bytes(1 << 24)
        is_halfway.set()
        may_end.wait(30)

    site = serve({"/": listing("/a"), "/a": lambda asked: (200, blocks())})
    config = {"start": site.url, "each": "css:li", "imports": IMPORTS}
    with shell.start(shell.write("config.json", config), "-o", "out.json", "--jobs", 1) as process:
        assert is_halfway.wait(30)
        process.kill()
    may_end.set()
    assert files_in(shell) == {}
    assert shell.run(config, "-o", "out.json").status == 0
    assert len(list(shell.folder.glob("files/*"))) == 2


def test_files_that_were_saved_with_a_page_are_copied(shell):
    shell.write("saved/img/a.png", PNG)
    shell.write("outside.png", PNG + b"private")
    shell.write("saved/1.html", '<img src="img/a.png"><img src="img/a.png">')
    shell.write("saved/2.html", '<img src="../outside.png">')
    config = {"imports": {"files": ["css:img", {"download": "files"}]}, "rejects": "bad.jsonl"}
    outcome = shell.run(config, "saved/1.html", "saved/2.html", "-o", "-")
    assert outcome.data == [{"files": [name_of(PNG, "png")] * 2}]
    assert files_in(shell) == {name_of(PNG, "png"): PNG}


def test_a_file_that_only_rejected_records_name_is_left_out(serve, shell):
    rows = [("good", 1), ("bad", "x"), ("refused", -1), ("shared", "x"), ("shared", 2)]
    page = "".join(f'<li><a href="/{name}.pdf">{number}</a>' for name, number in rows)
    site = serve({"/": page} | {f"/{name}.pdf": PDF + name.encode() for name, _ in rows})
    with closing(sqlite3.connect(shell.folder / "o.db")) as database:
        database.execute("CREATE TABLE config (file TEXT, n INTEGER CHECK (n > 0))")
    config = {"each": "css:li", "imports": IMPORTS | {"n": ["a", "one", "int"]}, "rejects": "bad.jsonl"}
    assert shell.run(config, site.url, "-o", "o.db").status == 3
    assert sorted(files_in(shell).values()) == [PDF + b"good", PDF + b"shared"]
