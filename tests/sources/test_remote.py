import gzip

import fsspec

import scrapeflow
from tests.sources.test_inputs import archive

CONFIG = {"imports": {"t": ["h1", "one"], "from": ["$source", "basename"]}}


def test_files_folders_globs_and_archives_in_a_bucket(shell, bucket):
    folder = bucket("in/a.html", b"<h1>a").removesuffix("/a.html")
    bucket("in/sub/b.html.gz", gzip.compress(b"<h1>b")), bucket("in/logo.png", b"")
    bucket("in/z.zip", archive({"c.html": "<h1>c"}))
    shell.write("c.json", CONFIG)
    outcome = shell.process("c.json", folder, f"{folder}/*.html", "--jobs", 2)
    assert [record["from"] for record in outcome.data] == ["a.html", "b.html.gz", "c.html", "a.html"]
    missing = shell.process("c.json", f"{folder}/gone.html")
    assert (missing.status, missing.err) == (
        1,
        f"error: {folder}/gone.html: can't read it: No such file or directory\n",
    )


def test_a_large_remote_csv_with_checkpoints(shell, bucket):
    url = bucket("big.csv", b"n\n" + b"1234567\n" * 150_000)
    shell.write("c.json", {"checkpoint": True, "imports": {"n": ["n", "int"]}})
    assert [shell.process("c.json", url, "-o", "out.jsonl").status for _ in range(2)] == [0, 0]
    assert shell.read("out.jsonl") == '{"n":1234567}\n' * 150_000


def test_an_unknown_scheme_is_a_usage_error(shell):
    outcome = shell.run(CONFIG, "nonesuch://bucket/a.html")
    assert outcome.status == 2
    assert "nonesuch" in outcome.err
    assert "a chain of URLs" in shell.run(CONFIG, "zip://a.html::memory://b.zip").err


def titles(*inputs):
    return [record.t for record in scrapeflow.records(CONFIG, inputs)]


def test_a_second_run_in_one_process_sees_what_has_changed(bucket):
    folder = bucket("in/a.html", b"<h1>old").removesuffix("a.html")
    assert titles(folder) == ["old"]
    bucket("in/a.html", b"<h1>newer"), bucket("in/b.html", b"<h1>b")
    assert titles(folder) == ["newer", "b"]


def test_names_and_globs_mean_what_they_do_for_local_files(bucket):
    root = bucket("in/2024/", b"").removesuffix("/2024/")
    bucket("in/2024/a::b.html", b"<h1>inner"), bucket("in/._n.html", b"junk")
    assert titles(bucket("in/n[1].html", b"<h1>top")) == ["top"]
    assert titles(root) == titles(f"{root}/*") == titles(f"{root}/**/*.html") == ["inner", "top"]


def test_a_urls_password_is_stored_nowhere(shell):
    # This store takes the login for a part of the name, where FTP would send it.
    url = "memory://ann:hunter2@host/a.html"
    with fsspec.open(url, "wb") as file:
        file.write(b"<h1>a")
    (shell.folder / "out").mkdir()
    config = {"checkpoint": True, "imports": {"source": "$source", "path": "$path"}}
    assert [shell.run(config, url, "-o", "out/a.jsonl", "--jobs", 1).status for _ in range(2)] == [0, 0]
    assert shell.lines("out/a.jsonl") == [dict.fromkeys(("source", "path"), url.replace("hunter2", "***"))]
    assert not any(b"hunter2" in path.read_bytes() for path in (shell.folder / "out").iterdir())


def test_a_saved_pages_parts_are_left_out_of_remote_folders_and_archives(shell):
    pages = {"news.html": "<p>news", "news_files/frame.html": "<p>advert", "old_files/a.html": "<p>old"}
    for name, page in pages.items():
        shell.write(f"saved/{name}", page)
    for name in (f"local://{shell.folder}/saved", shell.write("saved.zip", archive(pages))):
        assert shell.run({"p": ["css:p", "one"]}, name).data == [{"p": "news"}, {"p": "old"}]
