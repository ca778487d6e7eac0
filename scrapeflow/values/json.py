"""JSON that keeps every digit."""

from decimal import Decimal

import msgspec

_encoder = msgspec.json.Encoder(decimal_format="number")
encode_json = _encoder.encode
encode_json_lines = _encoder.encode_lines
decode_json = msgspec.json.Decoder(float_hook=Decimal).decode
decode_floats = msgspec.json.Decoder(list[float]).decode


def is_json(content: bytes) -> bool:
    try:
        # Raw checks the syntax and builds nothing.
        msgspec.json.decode(content, type=msgspec.Raw)
    except msgspec.DecodeError:
        return False
    return True
