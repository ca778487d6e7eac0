"""What readers and writers have in common."""

from typing import Any, ClassVar

from scrapeflow.core.options import Options as Options


class Plugin:
    plugin_kind: ClassVar[str]
    Options: ClassVar[type[Any]] = Options
