"""`scrapeflow.to_arrow`."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from scrapeflow.config.load import ConfigSource, load_config
from scrapeflow.core.errors import missing_extra
from scrapeflow.core.shape import Shape
from scrapeflow.core.writer import Job
from scrapeflow.pipeline.run import Run
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.sources.given import Inputs, input_names


def to_arrow(
    config: ConfigSource,
    inputs: Inputs = (),
    *,
    params: Mapping[str, Any] | None = None,
    page: str | None = None,
    jobs: int | None = None,
    limit: int | None = None,
) -> Any:
    """The records as a `pyarrow.Table`, typed as in a Parquet file. The config's writer is not used.

    A bad record raises BadRecordError, unless the config has `rejects`. `page` names a block of `pages`.
    """
    if find_spec("pyarrow") is None:
        raise missing_extra("to_arrow", "parquet")
    from scrapeflow.writers.parquet.table import TableWriter

    checked = CheckedConfig(load_config(config, with_writer=False, params=params)).only_block(page, "page=")
    writer = TableWriter(None, Job(Shape(), checked.config.name))
    run = Run(checked, input_names(inputs), jobs=jobs, limit=limit, writer=writer)
    writer.shape = run.shape
    run.finish()
    return writer.table
