"""`login`: fill in a site's form, and make sure that it worked."""

import json
import re
from contextlib import suppress
from typing import Any

from scrapeflow.config.crawl import Login
from scrapeflow.core.columns import Faults, as_lists
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue, RunError
from scrapeflow.core.render import BrowserStep, Render, parse_render
from scrapeflow.core.request import Request
from scrapeflow.markup.forms import asks_for_password, submit_form
from scrapeflow.plan.chain import Chain
from scrapeflow.plan.login_paths import LoginPaths
from scrapeflow.plan.loose_paths import with_prefix
from scrapeflow.plan.scope import Scope
from scrapeflow.sources.fetcher import Fetcher
from scrapeflow.values.text import is_false

_has_password_field = re.compile(rb"""(?i)type\s*=\s*["']?password""").search


class LoginForm:
    def __init__(self, login: Login, paths: LoginPaths) -> None:
        self._login = login
        self._reader, self._form, self._check = paths
        self._form_url = login.url
        self._action: str | None = None
        """Where the form is sent, unless the site shows it to those who are logged in too."""

    def submit(self, fetcher: Fetcher) -> None:
        try:
            self._log_in(fetcher)
        except BadValue as fault:
            raise RunError(f"the login at {self._login.url} failed: {fault.message}") from None

    def _log_in(self, fetcher: Fetcher) -> None:
        page = self._reader.load(fetcher.fetch(Request(self._login.url), is_login=True))
        self._form_url = page.url or self._form_url
        request = submit_form(self._only_form(page), page, self._login.fields, only_known=True)
        if request.url.startswith("http:") and self._form_url.startswith("https:"):
            raise BadValue("the form would send the password without TLS")
        page = self._reader.load(fetcher.fetch(request, is_login=True))
        self._verify(page)
        action = request.url.partition("?")[0]
        self._action = None if action in self._actions(page) else action

    def came_back(self, document: Document) -> bool:
        """Whether a request for something else ended at the form, by a redirect or in the page's place."""
        asked, reached, form = self._addresses(document)
        if asked == form or (
            isinstance(document.content, bytes) and not _has_password_field(document.content)
        ):
            return False
        try:
            actions = self._actions(self._reader.load(document))
        except BadValue:
            return False  # The page's own reader reports it.
        return bool(actions) if reached == form else self._action in actions

    def _addresses(self, document: Document) -> list[str]:
        return [url.partition("?")[0] for url in (document.source, document.url or "", self._form_url)]

    def _actions(self, page: Page) -> list[str]:
        """Where the page's forms would send a password."""
        actions = []
        for form in filter(asks_for_password, _matches(self._form, page)):
            with suppress(BadValue):
                actions.append(submit_form(form, page).url.partition("?")[0])
        return actions

    def _only_form(self, page: Page) -> Any:
        forms = _matches(self._form, page)
        if self._login.form is None:
            forms = list(filter(asks_for_password, forms)) or forms
        if len(forms) != 1:
            raise BadValue(f'{len(forms)} forms match where one was expected; set "form" to its path')
        return forms[0]

    def _verify(self, page: Page) -> None:
        where = page.document.url.partition("?")[0] if page.document.url else ""
        if self._check is None:
            if any(map(asks_for_password, _matches(self._form, page))):
                raise BadValue(f'{where} asks for a password again; if that is as it should be, set "check"')
        elif all(isinstance(match, str | bool) and is_false(match) for match in _matches(self._check, page)):
            written = self._login.check and self._login.check.written
            raise BadValue(f'"check" ({written}) matches nothing in {where}; are the fields right?')


class BrowserLogin(LoginForm):
    """A script sends the form, so its fields are all that it can be known by."""

    _is_always_there = False
    """Whether pages have the form for those who are logged in too, if only hidden."""

    def _log_in(self, fetcher: Fetcher) -> None:
        login, own = self._login, parse_render(self._login.render)
        render = own if isinstance(own, Render) else Render()
        form = with_prefix(login.form.bare_path or "").replace(":", "=", 1) if login.form else ""
        fields = {name: v if isinstance(v, bool) else str(v) for name, v in login.fields.items()}
        steps = (*render.steps, BrowserStep("log_in", form, json.dumps(fields)))
        if self._check is None:
            steps += (BrowserStep("logged_in", ""),)
        document = fetcher.fetch(Request(login.url, render=render._replace(steps=steps)), is_login=True)
        if self._check:
            self._verify(self._reader.load(document))
        self._is_always_there = self._has_fields(document)

    def came_back(self, document: Document) -> bool:
        asked, reached, form = self._addresses(document)
        if asked == form:
            return False
        return reached == form or (not self._is_always_there and self._has_fields(document))

    def _has_fields(self, document: Document) -> bool:
        content = document.content
        if not isinstance(content, bytes) or not _has_password_field(content):
            return False
        names = set(re.findall(rb"""\s(?:name|id)=["']?([^"'>\s]+)""", content))
        return all(name.encode() in names for name in self._login.fields)


def _matches(chain: Chain, page: Page) -> list[Any]:
    faults: Faults = {}
    values = chain.column(Scope.of(page), faults)
    if faults and faults[0].code != "no_match":
        raise faults[0]
    return as_lists(values)[0]
