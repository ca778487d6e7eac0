"""The built-in plugins, as `module:name` strings so that a run imports only what its config names."""

import re

_FILTER_MODULES = {
    "lists": "not_empty unique limit slice matches excludes sort reverse flatten",
    "reducers": "one max_one first last nth join count exists sum min max",
    "nodes": "innerText textContent innerHTML HTML attr select remove remove_attr to_markdown",
    "text": "trim squish lower upper replace regex regex_replace split format lookup null_if nl2br",
    "numbers": "int float decimal negate bool",
    "dates": "date datetime format_date",
    "urls": "absolute_url url_path_and_query basename",
    "checks": "range one_of must_match",
    "whole": "default not_null not",
    "embedded.json": "from_json from_js",
    "embedded.markup": "from_html from_xml from_markdown",
    "embedded.rows": "from_csv from_table",
    "embedded.json_ld": "json_ld",
    "ocr": "ocr",
}

BUILTINS: dict[str, dict[str, str]] = {
    "reader": {
        "html": "scrapeflow.readers.html:HtmlReader",
        "csv": "scrapeflow.readers.csv.reader:CsvReader",
        "json": "scrapeflow.readers.json.reader:JsonReader",
        "jsonl": "scrapeflow.readers.json.lines:JsonLinesReader",
        "xml": "scrapeflow.readers.xml.reader:XmlReader",
        "markdown": "scrapeflow.readers.markdown:MarkdownReader",
        "table": "scrapeflow.readers.table:TableReader",
        "excel": "scrapeflow.readers.excel:ExcelReader",
        "image": "scrapeflow.readers.image:ImageReader",
    },
    "filter": {
        name: f"scrapeflow.filters.{module}:FILTERS.{name}"
        for module, names in _FILTER_MODULES.items()
        for name in names.split()
    },
    "result": {
        "result": "scrapeflow.results.base:Result",
        "gallery": "scrapeflow.results.gallery:Result_Gallery",
    },
    "writer": {
        "json": "scrapeflow.writers.json:JsonWriter",
        "jsonl": "scrapeflow.writers.json:JsonLinesWriter",
        "csv": "scrapeflow.writers.csv:CsvWriter",
        "python": "scrapeflow.writers.python:PythonWriter",
        "sql": "scrapeflow.writers.sql.writer:SqlWriter",
        "parquet": "scrapeflow.writers.parquet:ParquetWriter",
        "excel": "scrapeflow.writers.excel:ExcelWriter",
        "print": "scrapeflow.writers.screen:PrintWriter",
        "nop": "scrapeflow.writers.screen:NopWriter",
    },
    # A path's prefix, and what makes a Path of the rest of it and a Place.
    "syntax": {
        "pattern": "scrapeflow.patterns.path:pattern_path",
        "pattern-file": "scrapeflow.patterns.path:pattern_file_path",
        "xquery": "scrapeflow.xquery.path:xquery_path",
    },
}

READER_BY_SUFFIX = {
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "html"),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv", ".txt"), "csv"),
    **dict.fromkeys((".json", ".geojson", ".jsonld"), "json"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".xml", ".rss", ".atom", ".rdf", ".gpx", ".kml", ".opml"), "xml"),
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd"), "markdown"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "excel"),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".webp"), "image"),
}

_READER_BY_START = {
    "excel": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*",
    "html": rb"<",
    "jsonl": rb"\{[^\n]*\}\s*\n\{",
    "json": rb"""\{\s*(?:["}]|\Z)|\[\s*(?:[][{"\d-]|true|false|null|\Z)""",
}
_ROOT_ELEMENT = rb"(?s)(?:\s|<\?.*?\?>|<!--.*?-->|<!(?i:doctype)[^\[>]*(?:\[.*?\]\s*)?>)*+<([\w:.-]+)"
_FEED_ROOTS = (b"rss", b"feed", b"RDF", b"opml", b"urlset", b"sitemapindex")
# Libraries put an XML declaration before pages, and before fragments of them.
_HTML_ROOTS = b"html head meta body div span p a h1 h2 h3 ul ol li table tbody tr form section".split()


def _is_xml(start: bytes) -> bool:
    """Whether it is a feed or a sitemap, or has an XML declaration and a root that is no HTML element."""
    if (root := re.match(_ROOT_ELEMENT, start)) is None:
        return False
    name = root[1].rpartition(b":")[2]
    is_html = name.lower() in _HTML_ROOTS or b"<!doctype html" in root[0].lower()
    return name in _FEED_ROOTS or (re.match(rb"<\?xml\s+version", start) is not None and not is_html)


def reader_by_start(start: bytes) -> str | None:
    """The reader that an input's first bytes call for."""
    start = start[:65536].removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        start = start.decode("utf-16", "ignore").encode().lstrip()
    elif start.startswith((b"<\0", b"\0<")):
        start = start.replace(b"\0", b"")
    if _is_xml(start):
        return "xml"
    head = start[:1024]
    return next(
        (
            name
            for name, sign in _READER_BY_START.items()
            if re.match(sign, start if name == "jsonl" else head)
        ),
        None,
    )


WRITER_BY_SUFFIX = {
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".tsv": "csv",
    ".py": "python",
    ".parquet": "parquet",
    ".xlsx": "excel",
    **dict.fromkeys((".db", ".sqlite", ".sqlite3"), "sql"),
}
