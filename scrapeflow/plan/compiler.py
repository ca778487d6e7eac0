"""Compiles a Config into the Plan for one reader."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scrapeflow.config.choices import Choice
from scrapeflow.config.model import Config
from scrapeflow.core import registry
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import ConfigError, Problem
from scrapeflow.core.path import CompileContext, Path, Variable
from scrapeflow.core.reader import TABLE_VARIABLES, Reader
from scrapeflow.plan import variables
from scrapeflow.plan.block import Block
from scrapeflow.plan.block_compiler import BlockCompiler
from scrapeflow.plan.plan import Plan
from scrapeflow.plan.plugins import build_plugin, plugin_class

if TYPE_CHECKING:
    from scrapeflow.results.base import Result


def build_reader(
    config: Config, choice: Choice, problems: list[Problem], variables_used: set[str]
) -> tuple[Reader, CompileContext]:
    """A new reader, and the context that its paths are compiled in. That notes the variables they use."""

    def variable(name: str) -> Path:
        variables_used.add(name)
        if f"${name}" in reader.own_variables:
            of_row = reader.compile_path(f"${name}")
            return Variable(lambda context: of_row.column(context.outermost), of_row.shape)
        return variables.variable(name, config, lambda: reader)

    def new_reader(name: str, options: Mapping[str, Any]) -> Reader:
        own: list[Problem] = []
        built: Reader = build_plugin("reader", Choice(name, dict(options)), config.folder, own, context)
        if own:
            raise ConfigError(own)
        return built

    conventions, limits = config.settings.conventions, config.settings.effective_limits
    context = CompileContext(
        config.folder, config.now, variable, new_reader, conventions, limits, config.params
    )
    reader: Reader = _AnyPaths(None, context)
    reader = build_plugin("reader", choice, config.folder, problems, context) or reader
    return reader, context


def compile_plan(config: Config, reader_choice: Choice) -> Plan:
    """Raises ConfigError with every fault of the reader, the result and the block."""
    problems = list(config.block_problems)
    variables_used: set[str] = set()
    reader, context = build_reader(config, reader_choice, problems, variables_used)
    node, fields = config.block, None
    result_problems: list[Problem] = []
    if model := _model(config, result_problems):
        # Only a run with a model of its own pays for importing pydantic.
        from scrapeflow.plan.model_block import with_model_paths
        from scrapeflow.results.fields import ModelFields

        fields = ModelFields(model)
        node = with_model_paths(node, fields, problems)
        if node.imports is None:
            advice = 'give its fields some with field(...), or add "imports"'
            result_problems.append(
                config.top.child("result").problem(f"{model.__name__} carries no paths; {advice}")
            )
    problems += result_problems
    if node.imports is None and result_problems:
        raise ConfigError(problems)
    compiler = BlockCompiler(context, reader, reader, fields, problems, labels=[])
    block = compiler.compile(node)
    if conflict := context.stateful_filters and _conflict_with_state(config, block):
        message = f"a filter that keeps state must see each value once, so it can't go with {conflict}"
        problems += [Problem(place, message) for place in context.stateful_filters]
    if problems:
        raise ConfigError(dict.fromkeys(problems))
    if model:
        from scrapeflow.results.validation import Validator

        block = replace(block, validator=Validator(model, block.shape, context.conventions))
    return Plan(reader, block, compiler.labels, variables_used, bool(context.stateful_filters))


def _conflict_with_state(config: Config, block: Block) -> str | None:
    if config.settings.checkpoint:
        return '"checkpoint", under which a run passes over the inputs that an earlier one did'
    if block.fetches:
        return '"follow" or a filter that fetches, under which records are read again when their links answer'
    return None


def _model(config: Config, problems: list[Problem]) -> "type[Result] | None":
    """The user's model; None for the generic Result, whose values are typed by their chains."""
    if config.result is None:
        return None
    problems += [
        config.top.child("result").child(key).problem("a result takes no options")
        for key in config.result.options
    ]
    if isinstance(config.result.type, str) and registry.is_generic_result(config.result.type):
        return None
    from scrapeflow.results.base import Result

    model: type[Result] | None = plugin_class("result", config.result, config.folder, problems)
    if model is None or model is Result:
        return None
    try:
        model.model_rebuild()
    except Exception as error:
        problems.append(config.top.child("result").problem(f"{model.__name__} is not a valid model: {error}"))
        return None
    return model


class _AnyPaths(Reader):
    """Stands in for a reader that could not be made, so that the filters can still be checked."""

    own_variables = TABLE_VARIABLES

    def load(self, document: Document) -> Page:
        raise NotImplementedError

    def compile_path(self, path: Any) -> Path:
        return Path()
