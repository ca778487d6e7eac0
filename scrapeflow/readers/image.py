"""The image reader: from a picture's bytes to its text, by Tesseract."""

import io
import os
import re
import subprocess
from functools import cache
from typing import Any, Literal

from scrapeflow.core import plugin
from scrapeflow.core.builtins import FORMATS
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue, did_you_mean
from scrapeflow.core.options import option
from scrapeflow.core.path import CompileContext, Path
from scrapeflow.core.reader import Reader
from scrapeflow.core.shape import Shape

_SEGMENTATION = {"page": "3", "block": "6", "line": "7", "word": "8", "sparse": "11"}
_PICTURE = re.compile(
    rb"(?s)\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}WEBP|P[1-6]\s"
)
# Cameras store a photo unturned, with a tag that tells viewers to turn it. Tesseract ignores the tag.
_ORIENTATION = re.compile(rb"(?s)Exif\0\0.*?(?:\x01\x12\0\x03\0\0\0\x01\0|\x12\x01\x03\0\x01\0\0\0)(.)")
_FIND_UPRIGHT = "1"
_LIGHT = 160
"""A picture with no grey level below this was made for a dark background."""


class _ImagePage(Page):
    @property
    def text(self) -> str:
        return str(self.root)


class ImageReader(Reader):
    """The text in a picture; the paths are `text` and `lines`."""

    suffixes, media_types = FORMATS["image"]

    class Options(plugin.Options):
        language: str = option("eng", 'Tesseract\'s name for the language, or several, as in "eng+deu".')
        layout: Literal["page", "block", "line", "word", "sparse"] | None = option(
            None, '"page", "block", "line", "word" or "sparse"; by default a page or, failing that, a block.'
        )

    def __init__(self, options: Any, setting: CompileContext) -> None:
        super().__init__(options, setting)
        installed = _installed_languages()
        for language in options.language.split("+"):
            if language not in installed:
                raise ValueError(
                    f'Tesseract has no language "{language}" (Debian\'s package would be '
                    f"tesseract-ocr-{language}){did_you_mean(language, installed)}"
                )

    @property
    def one_item_per_document(self) -> bool:
        return True

    def compile_path(self, path: Any) -> Path:
        if path not in ("text", ".", "lines"):
            raise ValueError('a picture has the paths "text" and "lines"; pick from them with filters')
        return _TextLinesPath() if path == "lines" else _Text()

    def load(self, document: Document) -> Page:
        content, layout = document.content, self.options.layout
        # Tesseract takes anything else for a list of files and URLs to open.
        if not isinstance(content, bytes) or not _PICTURE.match(content):
            raise BadValue("it is not a PNG, JPEG, GIF, TIFF, BMP or WebP picture", "bad_image")
        orientation = _ORIENTATION.search(content, 0, 1 << 16)
        is_turned = orientation is not None and orientation[1][0] > 1
        content = _without_transparency(content)
        text = self._recognize(content, _FIND_UPRIGHT if is_turned else _SEGMENTATION[layout or "page"])
        if not text and layout is None and not is_turned:
            # The analysis of a page passes over a lone short word, such as a price.
            text = self._recognize(content, _SEGMENTATION["block"])
        return _ImagePage(document, [text], text)

    def _recognize(self, picture: bytes, segmentation: str) -> str:
        command = ["tesseract", "stdin", "stdout", "-l", self.options.language, "--psm", segmentation]
        # Workers fill the cores already.
        environment = {"OMP_THREAD_LIMIT": "1", **os.environ}
        # At the full limit the worker is ended, and Tesseract would be left running.
        seconds = self.setting.limits.seconds / 2
        try:
            done = subprocess.run(
                command, input=picture, capture_output=True, env=environment, timeout=seconds
            )
        except subprocess.TimeoutExpired:
            message = (
                f'Tesseract did not finish in {seconds:g} s, half of "seconds" in the top-level "limits"'
            )
            raise BadValue(message, "timeout") from None
        complaints = done.stderr.decode(errors="replace").strip()
        # It ends with 0 after a picture, or a later page of a TIFF, that it could not read.
        unread = re.search(r"Error in \w*[rR]ead.*", complaints)
        if done.returncode or (unread and (not done.stdout.strip() or "FromTiffStream" in unread[0])):
            cause = unread[0] if unread and done.stdout else complaints.partition("\n")[0]
            raise BadValue(f"Tesseract can't read the picture: {cause}", "bad_image")
        if segmentation == _FIND_UPRIGHT and re.search("Too few characters|osd", complaints):
            message = "the photo is stored turned, and Tesseract can't tell which way is up; save it upright"
            raise BadValue(message, "bad_image")
        return done.stdout.decode().replace("\f", "\n").strip()


def _without_transparency(picture: bytes) -> bytes:
    """The picture on a plain background. Tesseract would see the hidden colour of transparent pixels."""
    from PIL import Image, ImageSequence, ImageStat

    try:
        opened = Image.open(io.BytesIO(picture), formats=("PNG", "GIF", "TIFF", "BMP", "WEBP"))
        # The frames of a TIFF are pages, but those of other formats are an animation.
        frames = ImageSequence.all_frames(opened) if opened.format == "TIFF" else [opened]
        if not any(frame.has_transparency_data for frame in frames):
            return picture
        pages = []
        for frame in frames:
            grey, alpha = frame.convert("RGBA").convert("LA").split()
            darkest, _ = ImageStat.Stat(grey, alpha).extrema[0]
            page = Image.new("L", frame.size, "black" if darkest > _LIGHT else "white")
            page.paste(grey, mask=alpha)
            pages.append(page)
    except Image.DecompressionBombError as error:
        raise BadValue(f"the picture is too large: {error}", "too_large") from None
    except (OSError, ValueError, SyntaxError):
        # It is of a format without transparency, or it is damaged and Tesseract will say so.
        return picture
    pages[0].save(saved := io.BytesIO(), "TIFF", save_all=True, append_images=pages[1:])
    return saved.getvalue()


@cache
def _installed_languages() -> list[str]:
    try:
        done = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True)
    except FileNotFoundError:
        raise ValueError("reading pictures needs Tesseract; on Debian: apt install tesseract-ocr") from None
    return [name for name in done.stdout.splitlines()[1:] if name != "osd"]


class _Text(Path):
    shape = Shape(str)

    def of(self, item: str) -> str:
        return item


class _TextLinesPath(Path):
    shape = Shape(str, 1)

    def of(self, item: str) -> list[str]:
        return list(filter(None, map(str.strip, item.splitlines())))
