"""Makes the writers of a config, and checks that they can work together."""

from collections.abc import Iterable, Sequence
from typing import Any

from scrapeflow.config.choices import Choice
from scrapeflow.config.model import Config
from scrapeflow.config.pages import PLACEHOLDER
from scrapeflow.core.dataclass import dataclass
from scrapeflow.core.errors import Problem
from scrapeflow.core.options import keys_of
from scrapeflow.core.writer import Job, Writer
from scrapeflow.plan.plan import Plan
from scrapeflow.plan.plugins import build_plugin, plugin_class


@dataclass(eq=False)
class Output:
    """A writer, and the block of `pages` whose records it gets; "" in a config without."""

    block_name: str
    writer: Writer
    options: dict[str, Any]
    """As the config and the command give them."""
    joined: "Output | None" = None
    """The earlier output whose transaction it shares."""

    @property
    def leader(self) -> "Output":
        """The output that opens, commits and closes for this one."""
        return self.joined or self


def one_for_each_page(outputs: Iterable[Output]) -> list[Writer]:
    first: dict[str, Writer] = {}
    for output in outputs:
        first.setdefault(output.block_name, output.writer)
    return list(first.values())


def build_outputs(config: Config, plan: Plan | None, one_file: bool, problems: list[Problem]) -> list[Output]:
    """Those of one block. With no plan, only their options are checked."""
    settings = config.settings
    job = plan and Job(
        plan.shape,
        config.block_name or config.name,
        single_record=one_file and plan.one_record_per_document and not config.always_array,
        checkpoint=settings.checkpoint,
        has_rejects=settings.rejects is not None,
        now=config.now,
        dry_run=config.dry_run,
        reads_pages=plan.reader.has_markup,
    )
    outputs = []
    for choice in config.writers:
        choice = _completed(choice, config)
        own: list[Problem] = []
        writer = build_plugin("writer", choice, config.folder, own, job)
        problems += [_blaming_mode(problem, choice) if config.mode else problem for problem in own]
        if writer is None:
            continue
        if settings.checkpoint and writer.removes_records:
            message = 'it commits as it goes, so it can\'t go with "mode": "replace"'
            problems.append(config.top.child("checkpoint").problem(message))
        elif settings.checkpoint and not writer.can_checkpoint:
            problems.append(config.top.child("checkpoint").problem("this writer can't keep checkpoints"))
        outputs.append(Output(config.block_name, writer, choice.options))
    return outputs


def _completed(choice: Choice, config: Config) -> Choice:
    """With `--mode` and the block's key, if the writer has such options."""
    given = {"mode": config.mode, "key": config.block.key}
    given = {name: value for name, value in given.items() if value is not None}
    plugin = plugin_class("writer", choice, config.folder, []) if given else None
    known = keys_of(plugin.Options) if plugin else ()
    return choice.with_options({name: value for name, value in given.items() if name in known})


def _blaming_mode(problem: Problem, choice: Choice) -> Problem:
    """The config's mode has given way to the command's."""
    if not problem.place.endswith(".mode"):
        return problem
    return Problem(
        "--mode", f"{problem.message} (for the {getattr(choice.type, '__name__', choice.type)} writer)"
    )


def combine_outputs(config: Config, outputs: Sequence[Output], problems: list[Problem]) -> None:
    """Lets those in one database share a transaction, and notes why they can't be one run's outputs."""
    if len({output.block_name for output in outputs}) > 1:
        problems += _shared_targets(config, outputs)
    elif sum(output.writer.to_stdout for output in outputs) > 1:
        message = "only one writer can have standard output; name the others' files"
        problems.append(config.top.child("writer").problem(message))
    for number, output in enumerate(outputs if not problems else ()):
        leaders = (earlier for earlier in outputs[:number] if not earlier.joined)
        output.joined = next((leader for leader in leaders if output.writer.join(leader.writer)), None)
    if config.settings.changes and not problems:
        listing = [output for output in outputs if output.writer.lists_changes]
        first = one_for_each_page(listing)
        if not listing:
            message = 'it needs a database table with a "key", in any mode but "replace"'
            problems.append(config.top.child("changes").problem(message))
        elif len({output.leader for output in listing if output.writer in first}) > 1:
            problems.append(
                config.top.child("changes").problem(
                    "it commits with one database, so the tables must share one"
                )
            )


def _shared_targets(config: Config, outputs: Sequence[Output]) -> list[Problem]:
    """The blocks of `pages` have different fields, so no two can have one file, table or stream."""
    for choice in config.writers:
        names = [choice.options[key] for key in ("file", "table") if choice.options.get(key)]
        if any(PLACEHOLDER not in str(name) for name in names):
            break
    else:
        if not any(output.writer.to_stdout for output in outputs):
            return []
    advice = f'write to a database, or put {PLACEHOLDER} in the name, as in -o "{PLACEHOLDER}.csv"'
    return [
        config.top.child("writer").problem(f'each block of "pages" needs its own table or file; {advice}')
    ]
