"""What -d, -F, -H and --method put into a request."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from scrapeflow.core.errors import BadValue, ConfigError, show
from scrapeflow.core.request import TOKEN, Request, Upload

Headers = tuple[tuple[str, str], ...]


def read_file(name: str) -> bytes:
    """A file that an option names, byte for byte; - is standard input."""
    try:
        with open(os.dup(0) if name == "-" else name, "rb") as file:
            return file.read()
    except OSError as error:
        raise ConfigError(f"can't read {name}: {error.strerror}") from None


def read_text(name: str) -> str:
    try:
        return read_file(name).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ConfigError(f"{name} is not UTF-8; save it in that encoding") from None


def headers_from(lines: Iterable[str]) -> Headers:
    headers: dict[str, str] = {}
    for line in lines:
        if not (found := re.fullmatch(rf"({TOKEN}):([^\r\n\0]*)", line.strip())):
            # The line itself may hold a secret.
            raise BadValue('a header is one line, written "Name: value"')
        name, value = found[1].title(), found[2].strip()
        joint = "; " if name == "Cookie" else ", "
        headers[name] = headers[name] + joint + value if name in headers else value
    return tuple(headers.items())


def with_method(request: Request, method: str | None) -> Request:
    if method and not re.fullmatch(TOKEN, method):
        raise BadValue(f"a method is one word, such as POST, not {show(method)}")
    return replace(request, method=method.upper()) if method else request


def blank_request(
    post: Sequence[str], form: Sequence[str], lines: Sequence[str], method: str | None
) -> Request:
    """The request for any URL."""
    if post and form:
        raise ConfigError("a request has one body: give it -d or -F, not both")
    request = Request("", headers=headers_from(lines))
    if post:
        parts = [read_file(data[1:]) if data.startswith("@") else os.fsencode(data) for data in post]
        request = request.with_body(b"&".join(parts))
    elif form:
        # Only we know the boundary that the type must name.
        untyped = tuple(header for header in request.headers if header[0] != "Content-Type")
        request = replace(request, headers=untyped).with_multipart([_field(text) for text in form])
    return with_method(request, method)


def _field(text: str) -> tuple[str, Upload]:
    name, equals, rest = text.partition("=")
    if not equals:
        raise ConfigError(f"-F takes name=text, name=@FILE or name=<FILE, not {show(text)}")
    value, *pairs = re.split(r";\s*(type|filename)=", rest)
    given = dict(zip(pairs[::2], (part.strip('"') for part in pairs[1::2]), strict=True))
    filename, content_type = given.get("filename"), given.get("type")
    if value.startswith("@"):
        from mimetypes import guess_type

        filename = os.path.basename(value[1:]) if filename is None else filename
        content_type = content_type or guess_type(filename)[0]
    content = read_file(value[1:]) if value.startswith(("@", "<")) else os.fsencode(value)
    return name, Upload(content, filename, content_type)
