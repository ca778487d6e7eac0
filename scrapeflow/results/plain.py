"""What models dump, as columns of plain values that are true to their shape."""

from collections import deque
from decimal import Decimal
from enum import Enum
from functools import partial
from itertools import chain, repeat
from math import isfinite
from types import NoneType
from typing import Any

from pydantic import Secret, SecretBytes, SecretStr
from pydantic_core import to_jsonable_python

from scrapeflow.core.batch import as_dicts
from scrapeflow.core.columns import Faults, lift_faults, map_column, place_at, regroup, spread, take
from scrapeflow.core.errors import BadValue
from scrapeflow.core.shape import SCALARS, Shape

_PLAIN = frozenset((*SCALARS, NoneType))


def _plain(value: Any) -> Any:
    if type(value) in _PLAIN:
        return value
    if isinstance(value, dict):
        return {str(_plain(key)): _plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(
            map(_plain, value), key=lambda v: (0, v) if type(v) in (int, float, Decimal) else (1, str(v))
        )
    if isinstance(value, list | tuple | deque):
        return list(map(_plain, value))
    if isinstance(value, Secret | SecretStr | SecretBytes):
        # pydantic would give asterisks.
        return _plain(value.get_secret_value())
    return _plain(value.value) if isinstance(value, Enum) else to_jsonable_python(value)


def _as_type(wanted: type, value: Any) -> Any:
    """pydantic checks neither defaults nor what `after` validators and serializers return."""
    value = _plain(value)
    if wanted in (float, Decimal) and type(value) in (int, float, Decimal):
        return wanted(str(value))
    if wanted not in (object, type(value)) and value is not None:
        message = (
            f"the Result declares {wanted.__name__} here, but a validator, serializer or default "
            f"gave {type(value).__name__}; change one of the two"
        )
        raise BadValue(message, "invalid", value=value)
    return value


def _finite(number: float | Decimal) -> float | Decimal:
    if not Decimal(number).is_finite():
        raise BadValue("it is not a finite number", "bad_number", value=str(number))
    return number


def _column(values: list[Any], shape: Shape, faults: Faults) -> list[Any]:
    wanted = list if shape.depth else shape.type
    types = set(map(type, values))
    if not types <= (_PLAIN if wanted is object else {wanted, NoneType}):
        values = map_column(partial(_as_type, wanted), faults, values)
        types = set(map(type, values))
    if wanted not in (list, dict, float, Decimal):
        return values
    inner: Faults = {}
    if NoneType in types:
        present = [position for position, value in enumerate(values) if value is not None]
        results = _column(take(values, present), shape, inner)
        lift_faults(inner, present, faults)
        return place_at(present, results, len(values))
    if wanted is dict:
        return as_dicts(plain_columns(values, shape, faults))
    if wanted is list:
        lengths = list(map(len, values))
        flat = _column(list(chain.from_iterable(values)), shape.item, inner)
        if inner:
            lift_faults(inner, spread(range(len(values)), lengths), faults)
        return regroup(flat, lengths)
    are_finite = all(map(isfinite if wanted is float else Decimal.is_finite, values))
    return values if are_finite else map_column(_finite, faults, values)


def plain_columns(blocks: list[dict[str, Any]], shape: Shape, faults: Faults) -> dict[str, list[Any]]:
    """One column for each field of the shape."""
    known = set(shape.fields)
    if not all(map(known.issuperset, blocks)):
        for position, block in enumerate(blocks):
            if unknown := block.keys() - known:
                message = (
                    "the Result gives this field but does not declare it, so the output has no place for it"
                )
                faults.setdefault(position, BadValue(message, "invalid", field=min(map(str, unknown))))
    columns = {}
    for name, inner in shape.fields.items():
        own: Faults = {}
        columns[name] = _column(list(map(dict.get, blocks, repeat(name))), inner, own)
        for position, fault in own.items():
            fault.field = f"{name}.{fault.field}" if fault.field else name
            faults.setdefault(position, fault)
    return columns
