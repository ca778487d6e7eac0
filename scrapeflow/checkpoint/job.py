"""Tells apart the configs that write to one output, and the versions of each.

The ledger has `job:ID` → `{"paths": […], "config": DIGEST, "selection": DIGEST}` for each job, and
`"params": DIGEST` too if the run gave params other values than their defaults.
"""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scrapeflow.config.choices import Choice
from scrapeflow.config.files import named_files
from scrapeflow.config.model import Config

_PREFIX = "job:"
_RUN_KEYS = frozenset(
    "writer jsonoutfile csvoutfile pyoutfile rejects changes max_rejects checkpoint expect max_requests "
    "verbose warnings".split()
)
"""They change no record."""
_SELECTING_KEYS = ("main", "each", "find", "where", "limit")
_REPAIRING_OPTIONS = frozenset(
    "banners base_url encoding encoding_errors escape keep_errors language max_bytes max_cell max_cells "
    "max_columns quote ragged separator totals".split()
)
"""The readers' options that are known to decide how a record is read, but not which records there are."""


@dataclass(frozen=True)
class JobIdentity:
    id: str
    """Stays the same when the config is edited or moved."""
    config: str
    """A digest of all that decides the records and their values."""
    selection: str
    """A digest of what decides which records an input has."""
    key: str
    entry: str
    """By which later runs will know the job."""


def identify(config: Config, ledger: Mapping[str, str]) -> JobIdentity:
    """A job is a config file and its params. A copy is the same job, as is its successor once it is gone."""
    selecting = [config.written.get(key) or None for key in _SELECTING_KEYS]
    selecting += [_selection_of_block(name, config) for name in config.pages]
    words = re.findall(r"\w+", json.dumps(selecting, default=_name_of, ensure_ascii=False))
    selection = _digest(
        _selecting_options(config.reader),
        selecting,
        *[[name, value] for name, value in sorted(config.params.items()) if name in words],
    )
    params = {"params": _digest(config.set_params)} if config.set_params else {}
    digest = _digest(
        selection,
        {key: value for key, value in config.written.items() if key not in _RUN_KEYS},
        sorted(hashlib.sha256(Path(file).read_bytes()).hexdigest() for file in named_files(config)),
        *params.values(),
    )
    path = config.path and os.path.abspath(config.path)
    # A pipe, as in <(…), has one name for many configs.
    paths = [path] if path and os.path.isfile(path) else []
    jobs = {key.removeprefix(_PREFIX): json.loads(ledger[key]) for key in ledger if key.startswith(_PREFIX)}
    jobs = {id: job for id, job in jobs.items() if job.get("params") == params.get("params")}
    gone = {id: job for id, job in jobs.items() if not any(map(os.path.exists, job["paths"]))}
    names = set(map(os.path.basename, paths))
    id = [
        *(id for id, job in jobs.items() if path in job["paths"]),
        *(id for id, job in jobs.items() if digest in (id, job["config"])),
        *(id for id, job in gone.items() if job["selection"] == selection),
        *(id for id, job in gone.items() if names.intersection(map(os.path.basename, job["paths"]))),
        digest,
    ][0]
    paths += filter(os.path.exists, jobs[id]["paths"] if id in jobs else ())
    job = {"paths": sorted(set(paths)), "config": digest, "selection": selection, **params}
    return JobIdentity(id, digest, selection, _PREFIX + id, json.dumps(job))


def _selecting_options(reader: Choice | None) -> dict[str, Any]:
    options = reader.options if reader else {}
    return {name: value for name, value in options.items() if name not in _REPAIRING_OPTIONS}


def _selection_of_block(name: str, config: Config) -> list[Any]:
    keys = [config.written["pages"][name].get(key) or None for key in ("url", *_SELECTING_KEYS)]
    return [name, _selecting_options(config.pages[name].reader), keys]


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_name_of).encode()).hexdigest()[:16]


def _name_of(value: Any) -> str:
    """A config from Python may hold classes and functions, whose `repr` differs from run to run."""
    name = getattr(value, "__qualname__", None) or str(value)
    return type(value).__qualname__ if " at 0x" in name else name
