"""From a chain as a config writes it to a Chain."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from scrapeflow.core import registry
from scrapeflow.core.errors import ConfigError, Problem, did_you_mean
from scrapeflow.core.filter import Place
from scrapeflow.core.path import CompileContext, Language, Path, node_language_of
from scrapeflow.core.shape import RawNode, Shape
from scrapeflow.core.syntaxes import compile_path
from scrapeflow.plan.chain import AllOf, AnyOf, Chain, Constant, FromPath, Origin
from scrapeflow.plan.signature import NO_ARGUMENT, signature_of
from scrapeflow.plan.step import NEEDS_ELEMENT, Step

_ORIGIN_KEYS = ("value", "any", "all", "column", "imports")
_TAKE_NODES = ("raw nodes", "nodes or text", "nodes")


class ChainCompiler:
    """Notes every fault in `problems`, and goes on with a stand-in so that later ones are found too."""

    def __init__(self, setting: CompileContext, problems: list[Problem]) -> None:
        self._setting = setting
        self._problems = problems

    def compile(self, written: Any, place: str, language: Language, *, keep_nodes: bool = False) -> Chain:
        written = list(written) if isinstance(written, tuple) else written
        parts = written if isinstance(written, list) else [written]
        places = [f"{place}[{n}]" for n in range(len(parts))] if isinstance(written, list) else [place]
        if not parts:
            self._problems.append(Problem(place, "a chain starts with a path"))
            return Chain(Constant(None), [], None, keep_nodes)
        needs_nodes = keep_nodes or any(map(self._takes_nodes, parts[1:]))
        origin, inner_language = self._origin(parts[0], places[0], language, needs_nodes)
        if isinstance(origin, FromPath) and origin.path.only_selects and not keep_nodes:
            self._problems.append(Problem(places[0], origin.path.only_selects))
        steps: list[Step] = []
        shape = origin.shape
        for part, part_place in zip(parts[1:], places[1:], strict=True):
            try:
                steps.append(self._step(part, Place(self._setting, shape, inner_language or language)))
            except (ValueError, ConfigError) as error:
                self._problems.append(Problem(part_place, str(error)))
                shape = Shape()
            else:
                shape, inner_language = steps[-1].shape, steps[-1].filter.language or inner_language
        if isinstance(origin, FromPath) and steps:
            origin = FromPath(origin.path, steps[0].filter.keeps)
        return Chain(
            origin, steps, inner_language, keep_nodes, parts[0] if isinstance(parts[0], str) else None
        )

    def extend(self, chain: Chain, written: Any, language: Language) -> Chain:
        """The chain with one more filter."""
        step = self._step(written, Place(self._setting, chain.shape, language))
        return replace(chain, steps=[*chain.steps, step])

    def names_filter(self, written: Any) -> bool:
        name = next(iter(written), "") if isinstance(written, dict) else written
        return isinstance(name, str) and registry.is_known("filter", name)

    def _origin(
        self, written: Any, place: str, language: Language, needs_nodes: bool
    ) -> tuple[Origin, Language | None]:
        key = next(iter(written)) if isinstance(written, dict) and len(written) == 1 else None
        if key == "value":
            return Constant(written[key]), None
        try:
            if key not in ("any", "all"):
                path = self._path(written, language)
                return FromPath(path), path.language
            if not isinstance(written[key], list) or not written[key]:
                raise ValueError(f'"{key}" takes a list of chains')
        except (ValueError, ConfigError) as error:
            self._problems.append(Problem(place, str(error)))
            return Constant(None), None
        chains = [
            self.compile(chain, f"{place}.{key}[{number}]", language, keep_nodes=needs_nodes)
            for number, chain in enumerate(written[key])
        ]
        return AnyOf(chains) if key == "any" else AllOf(chains), chains[0].language

    def _path(self, written: Any, language: Language) -> Path:
        if isinstance(written, Path):
            return written
        if isinstance(written, dict) and list(written) != ["column"]:
            if "each" in written or "main" in written or "imports" in written:
                raise ValueError('a block needs "imports", and stands alone, not in a chain')
            hint = did_you_mean(str(next(iter(written), "")), _ORIGIN_KEYS)
            raise ValueError(f"this object is neither a path nor a block{hint}")
        if isinstance(written, bool) or not isinstance(written, str | int | dict) or written == "":
            raise ValueError('a chain starts with a path; for a constant, write {"value": …}')
        name = written[1:] if isinstance(written, str) and written[0] == "$" else ""
        if name.isidentifier() and name not in ("parent", "root"):
            return self._setting.variable(name)
        return compile_path(self._setting, language, written)

    def _lookup(self, written: Any) -> tuple[str, Any, Any]:
        """A filter's name, its plugin and its argument."""
        if callable(written):
            name = getattr(written, "__name__", "function")
            return name, registry.as_filter(written), NO_ARGUMENT
        if isinstance(written, dict) and len(written) == 1:
            ((name, argument),) = written.items()
        elif isinstance(written, str):
            name, argument = written, NO_ARGUMENT
        else:
            raise ValueError('a filter is a name, or an object with one key, as in {"split": ","}')
        if name.startswith("attrib_") and argument is NO_ARGUMENT and not registry.is_known("filter", name):
            attribute = name.removeprefix("attrib_")
            argument = {
                "name": attribute.replace("_", "-"),
                "fallback": attribute if "_" in attribute else None,
            }
            return name, registry.find("filter", "attr"), argument
        return name, registry.find("filter", name, self._setting.folder), argument

    def _takes_nodes(self, written: Any) -> bool:
        try:
            return signature_of(self._lookup(written)[1]).takes in _TAKE_NODES
        except (ValueError, ConfigError):
            return False

    def _step(self, written: Any, place: Place) -> Step:
        name, plugin, argument = self._lookup(written)
        signature = signature_of(plugin)
        if signature.takes == "raw nodes" and place.shape.type not in (RawNode, object):
            raise ValueError(f"{name}: {NEEDS_ELEMENT}")
        try:
            bound = signature.bind(argument, place)
        except ValueError as error:
            raise ValueError(f"{name}: {error}".replace('"FILTER"', f'"{name}"')) from None
        language = node_language_of(place.language)
        return Step(
            name,
            signature.kind,
            bound,
            signature.takes,
            signature.gives(bound, place.shape),
            lru_cache(256)(partial(compile_path, self._setting, language)),
            signature.is_built_in,
        )
