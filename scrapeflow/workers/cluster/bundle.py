"""Sends the config and plugins to a cluster's workers."""

import os
import pickle
import sys
import uuid
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle

from scrapeflow.config.files import named_files
from scrapeflow.config.model import NO_WRITER, Config
from scrapeflow.config.pages import PageBlock
from scrapeflow.core.errors import RunError
from scrapeflow.core.options import changed
from scrapeflow.core.version import VERSION
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.workers.task import Task
from scrapeflow.workers.worker import Worker


class Bundle:
    def __init__(self, worker: Worker) -> None:
        self.name = uuid.uuid4().hex
        self.version = VERSION
        # The passwords of the database and the site have no business on the cluster.
        config = replace(worker.checked.config, writers=[NO_WRITER], crawl=None, written={})
        self.files = {path: _content(path) for path in _files_of(config)}
        self.encodes_rejects = worker.encodes_rejects
        self.config, self.encoder = cloudpickle.dumps(config), cloudpickle.dumps(worker.encoders)


class BundleInstaller:
    """Unpacks bundles on a worker, one at a time: two may bring different modules of the same name."""

    def __init__(self) -> None:
        self._folder: TemporaryDirectory[str] | None = None
        self._held: tuple[str, Worker] | None = None

    def worker_for(self, bundle: Bundle, task: Task, parent_folder: str) -> Worker:
        if self._held and self._held[0] == bundle.name:
            return self._held[1]
        if bundle.version != VERSION:
            raise RunError(f"a worker has scrapeflow {VERSION}, not {bundle.version}")
        self._clear()
        self._folder = TemporaryDirectory(prefix="scrapeflow-", dir=parent_folder)
        root = self._folder.name
        for path, content in bundle.files.items():
            os.makedirs(os.path.dirname(_under(root, path)), exist_ok=True)
            with open(_under(root, path), "wb") as file:
                file.write(content)
        checked = CheckedConfig(_moved(pickle.loads(bundle.config), root))
        checked.plans_and_outputs({task.block_name: {task.reader: "an input"}}, with_writer=False)
        self._held = bundle.name, Worker(checked, pickle.loads(bundle.encoder), False, bundle.encodes_rejects)
        return self._held[1]

    def _clear(self) -> None:
        self._held = None
        if self._folder:
            root = self._folder.name
            for name, module in list(sys.modules.items()):
                if (getattr(module, "__file__", None) or "").startswith(root):
                    del sys.modules[name]
            sys.path[:] = [folder for folder in sys.path if not folder.startswith(root)]
            self._folder.cleanup()


def _content(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _files_of(config: Config) -> set[str]:
    """The code and patterns that the config names, and the modules beside that code which it imported."""
    named = named_files(config)
    folders = {os.path.dirname(path) for path in named if path.endswith(".py")}
    for name, module in list(sys.modules.items()):
        path = getattr(module, "__file__", None) or ""
        is_beside = any(path.startswith(os.path.join(folder, name.partition(".")[0])) for folder in folders)
        if is_beside and path.endswith(".py") and name.partition(".")[0] != "scrapeflow":
            named.add(path)
    return named


def _under(root: str, path: str) -> str:
    return os.path.join(root, os.path.splitdrive(path)[1].lstrip("/\\"))


def _moved(config: Config, root: str) -> Config:
    """The config with its files where a worker has put them."""

    def move(name: Any) -> Any:
        return _under(root, name) if isinstance(name, str) and os.path.isabs(name) else name

    def moved_plugins(owner: Config | PageBlock) -> dict[str, Any]:
        choices = {"reader": owner.reader, "result": owner.result}
        return {kind: choice and choice._replace(type=move(choice.type)) for kind, choice in choices.items()}

    pages = {name: changed(block, **moved_plugins(block)) for name, block in config.pages.items()}
    settings = changed(config.settings, plugins=list(map(move, config.settings.plugins)))
    return replace(
        config, folder=_under(root, config.folder), settings=settings, pages=pages, **moved_plugins(config)
    )
