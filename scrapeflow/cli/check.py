"""`scrapeflow check`."""

import sys
from argparse import ArgumentParser
from dataclasses import replace

from scrapeflow.cli.params import add_set_option
from scrapeflow.config.environment import Unset
from scrapeflow.config.load import load_config
from scrapeflow.core.shape import Shape
from scrapeflow.plan.checked_config import CheckedConfig


def _describe(shape: Shape) -> str:
    name = {dict: "block", object: "any", str: "text"}.get(shape.type, shape.type.__name__.lower())
    return "list of " * shape.depth + name


def _print_fields(shape: Shape, indent: str) -> None:
    for name, inner in shape.fields.items():
        print(f"{indent}{name}: {_describe(inner)}")
        _print_fields(inner, f"{indent}  ")


def main(arguments: list[str]) -> int:
    parser = ArgumentParser(
        "scrapeflow check",
        description="Report every fault of a config, or else show its records' types. No input is read.",
    )
    parser.add_argument("config", metavar="CONFIG", help="a JSON file")
    add_set_option(parser)
    parser.add_argument("--debug", action="store_true", help="print tracebacks")
    options = parser.parse_args(arguments)
    config = load_config(options.config, params=dict(options.params))
    unset = [problem for problem in config.problems if isinstance(problem, Unset)]
    config = replace(config, problems=[problem for problem in config.problems if problem not in unset])
    # Standard output can't take several blocks, so such a config counts on -o.
    needs_output = bool(config.pages) and "writer" not in config.written
    plans, _ = CheckedConfig(config).plans_and_outputs({}, with_writer=not needs_output)
    print(f"{options.config} is valid. Its records have:")
    for block_name, plan in plans.items():
        if block_name:
            print(f"  pages.{block_name}")
        _print_fields(plan.shape, "    " if block_name else "  ")
    for problem in unset:
        print(f"note: {problem}; a run will need it", file=sys.stderr)
    return 0
