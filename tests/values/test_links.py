"""Links between saved pages, with the paths of Windows."""

import ntpath
import os
from types import SimpleNamespace

import pytest

from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.request import Request
from scrapeflow.sources import saved_pages
from scrapeflow.values import links


@pytest.fixture
def files(monkeypatch):
    """The files that exist on a machine with Windows' rules for paths."""
    existing = set()
    path = SimpleNamespace(**{**vars(ntpath), "isfile": existing.__contains__})
    windows = SimpleNamespace(**{**vars(os), "path": path, "sep": "\\"})
    monkeypatch.setattr(links, "os", windows)
    monkeypatch.setattr(saved_pages, "os", windows)
    return existing


def saved_page(path):
    return Page(Document(path, path=path), [])


@pytest.mark.parametrize(
    ("path", "url"),
    [
        (r"C:\My site\größe #1.html", "file:///C:/My%20site/gr%C3%B6%C3%9Fe%20%231.html"),
        (r"\\nas\pages\a.html", "file://nas/pages/a.html"),
    ],
)
def test_a_path_and_its_url(files, path, url):
    assert links.file_url(path) == url
    assert links.path_of(url) == path


@pytest.mark.parametrize("site", [r"C:\My site", "D:", r"\\nas\pages\shop"])
@pytest.mark.parametrize(
    ("link", "file"),
    [
        ("two.html", r"\list\two.html"),
        ("../item/茶.html", r"\item\茶.html"),
        (r"..\item\7.html", r"\item\7.html"),
        ("/item/7", r"\item\7.html"),
        ("/item/", r"\item\index.html"),
        ("all?page=2", r"\list\all@page=2.html"),
    ],
)
def test_a_link_finds_the_saved_file(files, site, link, file):
    files.add(site + file)
    assert links.path_of(links.target_of(link, saved_page(site + r"\list\one.html"))) == site + file


@pytest.mark.parametrize("link", [r"\\other\share\a.html", "file://other/share/a.html", "file:///D:/a.html"])
def test_a_link_stays_on_its_drive(files, link):
    with pytest.raises(BadValue, match="no other drive"):
        links.target_of(link, saved_page(r"C:\site\one.html"))


def test_inputs_on_several_drives(files):
    pages = saved_pages.SavedPages([r"C:\a\one.html", r"D:\b\one.html"], 1000)
    assert pages.refusal(Request("file:///D:/b/data.json", referrer="file:///D:/b/one.html")) is None
    assert pages.refusal(Request("file:///D:/a/data.json", referrer="file:///D:/b/one.html"))
