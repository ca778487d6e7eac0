"""`scrapeflow.run` and `scrapeflow.records`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from scrapeflow.config.load import ConfigSource, load_config
from scrapeflow.core.batch import Batch
from scrapeflow.core.report import Report
from scrapeflow.core.shape import Shape
from scrapeflow.core.writer import Encoder, Job, Writer
from scrapeflow.pipeline.run import Run
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.sources.given import Inputs, input_names

_Name = str | os.PathLike[str]


def run(
    config: ConfigSource,
    inputs: Inputs = (),
    *,
    output: _Name | Iterable[_Name] | None = None,
    mode: str | None = None,
    changes: _Name | None = None,
    dry_run: bool = False,
    now: datetime | str | None = None,
    params: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    limit: int | None = None,
    cluster: str | None = None,
) -> Report:
    """Import the inputs. `config` is a path, JSON text or a dict; the keywords are the command's options.

    Raises ConfigError or RunError, and then the outputs are as they were.
    """
    outputs = [output] if isinstance(output, str | os.PathLike) else output or ()
    checked = CheckedConfig(
        load_config(
            config,
            [os.fspath(name) for name in outputs],
            mode=mode,
            changes=None if changes is None else os.fspath(changes),
            now=now,
            dry_run=dry_run,
            params=params,
        )
    )
    return Run(checked, input_names(inputs), jobs=jobs, limit=limit, cluster=cluster).finish()


def records(
    config: ConfigSource,
    inputs: Inputs = (),
    *,
    params: Mapping[str, Any] | None = None,
    page: str | None = None,
    limit: int | None = None,
) -> Iterator[Any]:
    """The records as Result objects, read as they are asked for, in this process. The writer is not used.

    The config is checked at once. A bad record raises BadRecordError, unless the config has `rejects`.
    `page` names a block of `pages`.
    """
    checked = CheckedConfig(load_config(config, with_writer=False, params=params)).only_block(page, "page=")
    collector = _ObjectCollector(None, Job(Shape(), checked.config.name))
    return collector.collect(Run(checked, input_names(inputs), jobs=1, limit=limit, writer=collector))


class _ObjectCollector(Writer):
    _model: Any = None
    _objects: Iterable[Any] = ()

    def encoder(self) -> Encoder:
        return self._as_objects

    def _as_objects(self, batch: Batch) -> list[Any]:
        if batch.objects is not None:
            return batch.objects
        if self._model is None:
            from pydantic import TypeAdapter

            from scrapeflow.results.generic import generic_model

            self._model = TypeAdapter(generic_model(batch.shape)).validator
        return list(map(self._model.validate_python, batch.records()))

    def write(self, objects: list[Any], /) -> None:
        self._objects = objects

    def collect(self, run: Run) -> Iterator[Any]:
        for _ in run.steps():
            objects, self._objects = self._objects, ()
            yield from objects
