"""Keeps the values of `${NAME}` out of what is stored, in a way that can be undone."""

from collections.abc import Mapping

from scrapeflow.core.secrets import SHORTEST_HIDDEN_ANYWHERE, spellings


class Mask:
    def __init__(self, variables: Mapping[str, str]) -> None:
        marks = [
            (spelling.encode(errors="surrogateescape"), f"${{{name}#{number}}}".encode())
            for name, value in variables.items()
            if len(value) >= SHORTEST_HIDDEN_ANYWHERE
            for number, spelling in enumerate(spellings(value))
        ]
        self._marks = sorted(marks, key=lambda pair: -len(pair[0]))

    def hide(self, content: bytes) -> bytes:
        for secret, mark in self._marks:
            content = content.replace(secret, mark)
        return content

    def restore(self, content: bytes) -> bytes:
        for secret, mark in reversed(self._marks):
            content = content.replace(mark, secret)
        return content

    def hide_text(self, text: str) -> str:
        return self.hide(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")

    def restore_text(self, text: str) -> str:
        return self.restore(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")
