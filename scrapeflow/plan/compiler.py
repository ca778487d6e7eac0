"""From a Config to a Plan for one reader."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scrapeflow.config.model import Choice, Config
from scrapeflow.core import registry
from scrapeflow.core.errors import ConfigError, Problem
from scrapeflow.core.path import CompileContext, Path
from scrapeflow.core.reader import ItemLanguage, Reader
from scrapeflow.plan import variables
from scrapeflow.plan.block_compiler import BlockCompiler
from scrapeflow.plan.plan import Plan
from scrapeflow.plan.plugins import build_plugin, plugin_class

if TYPE_CHECKING:
    from scrapeflow.results.base import Result


def compile_plan(config: Config, reader_choice: Choice) -> Plan:
    """Raises ConfigError with every fault of the reader, the result and the block."""
    problems: list[Problem] = []
    variables_used: set[str] = set()

    def variable(name: str) -> Path:
        variables_used.add(name)
        return variables.variable(name, config.now, lambda: reader)

    def new_reader(name: str, options: Mapping[str, Any]) -> Reader:
        own: list[Problem] = []
        built: Reader = build_plugin("reader", Choice(name, dict(options)), config.folder, own, setting)
        if own:
            raise ConfigError(own)
        return built

    setting = CompileContext(
        config.folder,
        config.now,
        variable,
        new_reader,
        config.settings.conventions,
        config.settings.effective_limits,
    )
    reader: Reader = build_plugin("reader", reader_choice, config.folder, problems, setting)
    model = _model(config, problems)
    compiler = BlockCompiler(setting, problems)
    own_paths = fields = None
    if model:
        # Only a run with a model of its own pays for importing pydantic.
        from scrapeflow.plan.model_block import ModelBlock
        from scrapeflow.results.fields import ModelFields

        own_paths, fields = ModelBlock(model, problems), ModelFields(model)
    written = own_paths.complete(config.block) if own_paths else config.block
    if "imports" not in written and model:
        advice = f'{model.__name__} carries no paths; give its fields some with field(...), or add "imports"'
        problems.append(Problem("result", advice))
    if "imports" not in written and any(p.place.startswith("result") for p in problems):
        raise ConfigError(problems)
    # With no reader the paths can't be checked, but the filters still can.
    block = compiler.compile(written, reader or _AnyPath(), fields)
    if problems:
        raise ConfigError(map(own_paths.placed, problems) if own_paths else problems)
    if model:
        from scrapeflow.results.validation import Validator

        block = replace(block, validator=Validator(model, block.shape, setting.conventions))
    return Plan(reader, block, compiler.labels, variables_used)


def _model(config: Config, problems: list[Problem]) -> "type[Result] | None":
    """The user's model; None for the generic Result, whose values are typed by their chains."""
    if config.result is None:
        return None
    problems += [Problem(f"result.{key}", "a result takes no options") for key in config.result.options]
    if isinstance(config.result.type, str) and registry.is_generic_result(config.result.type):
        return None
    from scrapeflow.results.base import Result

    model: type[Result] | None = plugin_class("result", config.result, config.folder, problems)
    if model is None or model is Result:
        return None
    try:
        model.model_rebuild()
    except Exception as error:
        problems.append(Problem("result", f"{model.__name__} is not a valid model: {error}"))
        return None
    return model


class _AnyPath(ItemLanguage):
    def compile_path(self, path: Any) -> Path:
        return Path()
