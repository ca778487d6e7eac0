"""Puts the values of a follow block's `send` into its request."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, time
from typing import Any

from scrapeflow.config.blocks import Send
from scrapeflow.config.chains import ChainNode
from scrapeflow.core.columns import Faults
from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue, Problem
from scrapeflow.core.request import TOKEN, Request, pairs_of, with_pairs
from scrapeflow.plan.chain import Chain
from scrapeflow.plan.scope import Scope
from scrapeflow.values.links import is_url

_PARTS = ("params", "data", "json", "headers")
_has_control = re.compile(r"[\0-\x08\n-\x1f\x7f]").search

SentColumns = dict[str, dict[str, Sequence[Any]]]
"""By part of the request, and by name."""


@dataclass(frozen=True)
class Sender:
    label: str
    chains: dict[str, dict[str, Chain]]

    @staticmethod
    def compile(
        node: Send, label: str, compile_chain: Callable[[ChainNode], Chain], problems: list[Problem]
    ) -> "Sender":
        for name, chain in (node.headers or {}).items():
            if not re.fullmatch(TOKEN, name):
                problems.append(chain.location.problem("it is no name of a header"))
        for name, chain in (nested := node.json or {}).items():
            if inner := next((other for other in nested if other.startswith(f"{name}.")), None):
                problems.append(chain.location.problem(f'"{inner}" makes it an object; give only its keys'))
        parts = {part: nodes for part in _PARTS if (nodes := getattr(node, part)) is not None}
        return Sender(label, {part: {n: compile_chain(c) for n, c in parts[part].items()} for part in parts})

    @property
    def all_chains(self) -> list[Chain]:
        return [chain for named in self.chains.values() for chain in named.values()]

    def columns(self, scope: Scope, faults: Faults) -> SentColumns:
        return {
            part: {
                name: chain.read(f"{self.label}.{part}.{name}", scope, faults)
                for name, chain in named.items()
            }
            for part, named in self.chains.items()
        }


def with_sent(request: Request, columns: SentColumns, position: int, page: Page) -> Request:
    """A name that the link's query or the form already has gets the new value."""
    if not is_url(request.url):
        raise BadValue(
            '"send" needs a server, and the link leads to a saved file', "bad_link", value=request.url
        )
    sent = {part: {name: _plain(c[position]) for name, c in named.items()} for part, named in columns.items()}
    encoding = page.query_encoding or "utf-8"
    if "params" in sent:
        url, mark, route = request.url.partition("#")
        address, _, query = url.partition("?")
        query = with_pairs(query, _flat(sent["params"]), encoding)
        request = replace(request, url=address + "?" * bool(query) + query + mark + route)
    headers = {name.title(): value for name, value in request.headers}
    if "data" in sent or "json" in sent:
        is_form = "x-www-form-urlencoded" in headers.pop("Content-Type", "")
        form = (request.body or b"").decode() if is_form else ""
    for name, value in sent.get("headers", {}).items():
        if value is not None:
            headers[name.title()] = _header(name, value)
    request = replace(request, headers=tuple(headers.items()))
    if "data" in sent:
        return request.with_body(with_pairs(form, _flat(sent["data"]), encoding).encode())
    return request.with_json(_nested(sent["json"])) if "json" in sent else request


def _plain(value: Any) -> Any:
    if type(value) is list:
        return list(map(_plain, value))
    return value.isoformat() if isinstance(value, date | time) else value


def _flat(values: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """An object goes as JSON, as the variables of a GraphQL call by GET do."""
    return [
        (name, json.dumps(one, default=str) if type(one) is dict else one) for name, one in pairs_of(values)
    ]


def _header(name: str, value: Any) -> str:
    text = ", ".join(map(str, value)) if type(value) is list else str(value)
    if _has_control(text):
        raise BadValue(
            f"the header {name} can't hold a line break or control character", "bad_link", value=text
        )
    return text.strip()


def _nested(values: Mapping[str, Any]) -> dict[str, Any]:
    body: dict[str, Any] = {}
    for name, value in values.items():
        *outer, last = name.split(".")
        holder = body
        for key in outer:
            holder = holder.setdefault(key, {})
        holder[last] = value
    return body
