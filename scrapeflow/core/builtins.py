"""The built-in plugins, as `module:name` strings so that a run imports only what its config names."""

_FILTER_MODULES = {
    "lists": "not_empty unique limit slice matches excludes sort reverse flatten",
    "reducers": "one max_one first last nth join count exists sum min max",
    "nodes": "innerText textContent innerHTML HTML attr select remove remove_attr to_markdown",
    "text": "trim squish lower upper replace regex regex_replace split format lookup null_if nl2br",
    "numbers": "int float decimal currency negate bool",
    "dates": "date datetime format_date",
    "urls": "absolute_url url_encode url_path_and_query basename",
    "checks": "range one_of must_match",
    "whole": "default not_null not",
    "embedded.json": "from_json from_js",
    "embedded.markup": "from_html from_xml from_markdown",
    "embedded.rows": "from_csv from_table",
    "embedded.json_ld": "json_ld",
    "embedded.schema_org": "schema_org",
    "embedded.frameworks": "from_flight from_nuxt",
    "struck": "not_struck",
    "images": "image_url",
    "article": "article",
    "ocr": "ocr",
    "download": "download",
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
        "fixed": "scrapeflow.readers.fixed:FixedReader",
        "parquet": "scrapeflow.readers.parquet:ParquetReader",
        "image": "scrapeflow.readers.image:ImageReader",
    },
    "filter": {
        name: f"scrapeflow.filters.{module}:FILTERS.{name}"
        for module, names in _FILTER_MODULES.items()
        for name in names.split()
    }
    | {"lookup_file": "scrapeflow.plan.lookup_file:LookupFile"},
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
        "calc": "scrapeflow.calc.compiler:outside_block",
        "pattern": "scrapeflow.patterns.path:PatternPath",
        "pattern-file": "scrapeflow.patterns.path:pattern_file_path",
        "xquery": "scrapeflow.xquery.path:xquery_path",
    },
}

# The `suffixes` and `media_types` of each reader. They stand here so that choosing one imports no other.
FORMATS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "html": ((".html", ".htm", ".xhtml", ".shtml"), ("text/html", "application/xhtml+xml")),
    "csv": ((".csv", ".tsv", ".tab", ".psv", ".txt"), ("text/csv", "text/tab-separated-values")),
    "json": ((".json", ".geojson", ".jsonld"), ("application/json",)),
    "jsonl": ((".jsonl", ".ndjson"), ("application/x-ndjson", "application/jsonlines")),
    "xml": ((".xml", ".rss", ".atom", ".rdf", ".gpx", ".kml", ".opml"), ("application/xml",)),
    "markdown": ((".md", ".markdown", ".mdown", ".mkd"), ("text/markdown",)),
    "excel": (
        (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",),
    ),
    "parquet": ((".parquet",), ("application/vnd.apache.parquet",)),
    "image": ((".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".webp"), ()),
}
READER_BY_SUFFIX = {suffix: name for name, (suffixes, _) in FORMATS.items() for suffix in suffixes}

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
