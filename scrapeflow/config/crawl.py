"""The keys of a config that say what to fetch, and how."""

from typing import Any

from scrapeflow.core.options import Options, option
from scrapeflow.http.options import HttpOptions


class Login(Options):
    url: str = option(pattern="^https?://", description="The page with the form.")
    form: str | None = option(None, "A path to the form; by default the one with a password.")
    fields: dict[str, Any] = option(description="What to type in, by the controls' names.")
    check: Any = option(None, "A path that must match on the page that comes after.")


class Paging(Options):
    """`next` by a parameter: a number that counts up, or a cursor that each page gives."""

    param: str = option(min_length=1, description="In the query or, if the body has it, in the body.")
    first: int | str | None = option(None, "The first page's value; 1 for a number.", key="from")
    step: int = option(1, "What each page adds to the number.")
    value: Any = option(None, "A chain that gives the next page's cursor.")


class CrawlSettings(Options):
    start: list[str] = option([], "URLs or files, if the command names none.")
    max_requests: int = option(0, "The most pages that a run asks for; 0 for no limit.")
    max_depth: int | None = option(None, 'The most "next" links away from a start page.', ge=0)
    end_text: str | None = option(None, "Text on the empty page past the last.", min_length=1)
    timeout: float = option(30, "Seconds for a request; 0 for no limit.", ge=0)
    verbose: bool = option(True, "Print the progress and the summary.", strict=True)
    warnings: bool = option(True, "Print warnings.", strict=True)
    http: HttpOptions | None = option(None, "How requests are made.")
    login: Login | None = option(None, "A form to fill in before the first request.")
