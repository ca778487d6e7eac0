"""A config as people write it: a line for each field."""

import json
from typing import Any


def inline(value: Any) -> str:
    # A no-break space in a label must not pass for a plain one when the line is edited.
    text = json.dumps(value, ensure_ascii=False)
    return "".join(
        character if character.isprintable() else json.dumps(character)[1:-1] for character in text
    )


def _chain(chain: Any) -> str:
    origin = chain[0] if isinstance(chain, list) else None
    if not isinstance(origin, dict) or (key := next(iter(origin))) not in ("any", "all"):
        return inline(chain)
    branches = ",\n".join(f"      {inline(branch)}" for branch in origin[key])
    rest = "".join(f", {inline(step)}" for step in chain[1:])
    return f'[{{"{key}": [\n{branches}\n    ]}}{rest}]'


def config_text(config: dict[str, Any]) -> str:
    fields = ",\n".join(f"    {inline(name)}: {_chain(chain)}" for name, chain in config["imports"].items())
    lines = [
        f'  "imports": {{\n{fields}\n  }}' if key == "imports" else f"  {inline(key)}: {inline(value)}"
        for key, value in config.items()
    ]
    return "{\n" + ",\n".join(lines) + "\n}"
