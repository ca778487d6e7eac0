import pytest

CONFIG = {"imports": {"n": ["css:b", "one", "int"]}}


def numbered(serve, *numbers):
    return serve({f"/p/{n}": f"<b>{n}</b>" for n in numbers})


def test_a_range_has_both_ends_and_may_have_gaps(serve, shell):
    site = numbered(serve, 1, 2, 4, "007", 9)
    ranges = [
        {"url": site.url + "/p/{}", "range": [2, 4]},
        {"url": site.url + "/p/{:03}?a=%20", "range": [7, 7]},
    ]
    outcome = shell.run(CONFIG | {"start": [*ranges, f"{site.url}/p/9"]}, "-o", "-")
    assert (outcome.status, outcome.data) == (0, [{"n": n} for n in (2, 4, 7, 9)])
    assert "1 number without a page" in outcome.err


def test_a_server_error_in_a_range_is_no_gap(serve, shell):
    site = numbered(serve, 1)
    site.pages["/p/2"] = (500, "")
    assert shell.run(CONFIG | {"start": {"url": site.url + "/p/{}", "range": [1, 2]}}, "-o", "-").status == 1


def test_a_range_with_no_page_at_all_fails(serve, shell):
    outcome = shell.run(CONFIG | {"start": {"url": serve({}).url + "/p/{}", "range": [1, 3]}}, "-o", "-")
    assert outcome.status == 1 and "3 numbers without a page" in outcome.err


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ({"url": "http://a.test/", "range": [1, 2]}, "start.url: it is a URL with {}"),
        ({"url": "http://a.test/{}", "range": [2, 1]}, "start.range: the first number is greater"),
        ([{"url": "http://a.test/{}", "range": [1, 10**12]}], "start[0].range: a range has at most"),
        ({"url": "http://a.test/{}"}, "start.range: this key is required"),
    ],
)
def test_faults_of_a_range(shell, start, message):
    outcome = shell.run(CONFIG | {"start": start})
    assert outcome.status == 2 and message in outcome.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_of_urls(serve, shell, encoding):
    site = numbered(serve, 1, 2)
    text = f"# Shop\r\n {site.url}/p/2 \r\n\r\n{site.url}/p/1\r\n{site.url}/p/2"
    shell.write("urls.txt", text.encode(encoding))
    outcome = shell.run(CONFIG | {"start": f"{site.url}/unused"}, "--urls", "urls.txt", "-o", "-")
    assert outcome.data == [{"n": 2}, {"n": 1}]


@pytest.mark.parametrize(
    ("text", "message"),
    [("http://a.test/\nshop.test/p", "line 2: "), ("\n", "no URL"), (None, "No such file")],
)
def test_faults_of_a_list(shell, text, message):
    outcome = shell.run(CONFIG, "--urls", "urls.txt" if text is None else shell.write("urls.txt", text))
    assert outcome.status == 2 and message in outcome.err
