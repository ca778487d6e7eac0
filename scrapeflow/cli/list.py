"""`scrapeflow list`."""

import inspect
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any, NamedTuple

from scrapeflow.core import registry
from scrapeflow.core.errors import ConfigError
from scrapeflow.core.options import keys_of
from scrapeflow.plan.signature import signature_of


class PluginEntry(NamedTuple):
    name: str
    plugin: Any
    """None if it can't be loaded; then the summary says why."""
    takes: list[str]
    summary: str


def entries(kind: str) -> Iterator[PluginEntry]:
    for name in registry.names(kind):
        try:
            plugin = described = registry.find(kind, name)
        except (ValueError, ConfigError) as error:
            yield PluginEntry(name, None, [], str(error))
            continue
        takes = keys_of(plugin.Options) if kind in ("reader", "writer") else []
        if kind == "filter":
            signature = signature_of(plugin)
            described = signature.definition
            takes = [n if p.default is p.empty else f"{n}?" for n, p in signature.parameters.items()]
        yield PluginEntry(
            name, plugin, takes, " ".join(inspect.cleandoc(described.__doc__ or "").split("\n\n")[0].split())
        )


def main(arguments: list[str]) -> int:
    parser = ArgumentParser("scrapeflow list", description="List the plugins, built in and installed.")
    parser.add_argument("kind", nargs="?", choices=[f"{kind}s" for kind in registry.KINDS])
    chosen = parser.parse_args(arguments).kind
    for kind in [chosen[:-1]] if chosen else registry.KINDS:
        print(f"{kind}s:")
        for name, plugin, takes, summary in entries(kind):
            label = f"({plugin.kind}) " if kind == "filter" and plugin else ""
            print(f"  {name:19} {label}{summary}" + (f"\n{'':22}takes: {', '.join(takes)}" if takes else ""))
    return 0
