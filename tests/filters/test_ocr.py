import base64
import io
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")

RECEIPT = (Path(__file__).parents[1] / "files" / "receipt.png").read_bytes()
CODE = (Path(__file__).parents[1] / "files" / "code.jpg").read_bytes()


def ocr(shell, image, **arguments):
    chain = ["css:img", "one", {"ocr": arguments}]
    return shell.run({"code": chain}, shell.write("site/pages/page.html", image))


def test_the_image_reader(shell):
    imports = {"first": ["lines", "first"], "total": ["text", {"regex": r"Total (\S+)"}, "decimal"]}
    assert shell.run(imports, shell.write("r.png", RECEIPT)).data == {
        "first": "Oak desk and lamp",
        "total": 249.5,
    }


@pytest.mark.parametrize(
    "image",
    [
        '<img src="img/a%20b.jpg?v=2">',
        '<img src="blank.gif" data-src="img/a b.jpg">',
        f'<img src="data:image/jpeg;base64,{base64.b64encode(CODE).decode()}">',
    ],
    ids=["src", "data-src", "data"],
)
def test_the_filter_finds_the_picture(shell, image):
    shell.write("site/pages/img/a b.jpg", CODE)
    assert ocr(shell, image, language="eng").data == {"code": "4821"}


@pytest.mark.parametrize("link", ["../code.jpg", "%2e%2e/code.jpg", "{}/site/code.jpg", "link.jpg"])
def test_a_picture_outside_the_folder_needs_the_config(shell, link):
    shell.write("site/code.jpg", CODE)
    (shell.folder / "site/pages").mkdir()
    (shell.folder / "site/pages/link.jpg").symlink_to("../code.jpg")
    outcome = ocr(shell, f'<img src="{link.format(shell.folder)}">')
    assert outcome.status == 1
    assert "outside the page's folder" in outcome.err


@pytest.mark.parametrize("link", ["../code.jpg", "/code.jpg"])
def test_the_config_names_another_folder(shell, link):
    shell.write("site/code.jpg", CODE)
    assert ocr(shell, f'<img src="{link}">', folder="site").data == {"code": "4821"}


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "there is no file"), (RECEIPT[:200], "can't read the picture"), ("code.jpg\n", "not a PNG")],
    ids=["missing", "cut short", "a list of files"],
)
def test_bad_pictures(shell, content, words):
    shell.write("code.jpg", CODE)
    if content:
        shell.write("site/pages/a.png", content)
    outcome = ocr(shell, '<img src="a.png">')
    assert outcome.status == 1
    assert words in outcome.err
    assert "a.png" in outcome.err


def test_an_unknown_language_is_a_config_error(shell):
    outcome = ocr(shell, "<img>", language="english")
    assert outcome.status == 2
    assert 'did you mean "eng"' in outcome.err


def test_the_limits_of_a_run_hold_for_pictures(shell):
    shell.write("r.png", RECEIPT)
    config = {"imports": {"t": ["css:img", "one", "ocr"]}, "limits": {"document_bytes": 100}}
    assert '"document_bytes"' in shell.run(config, shell.write("a.html", "<img src=r.png>")).err


def test_a_photo_that_is_stored_turned(shell):
    photo = (Path(__file__).parents[1] / "files" / "photo.jpg").read_bytes()
    assert shell.run({"t": ["lines", "first"]}, shell.write("a.jpg", photo)).data == {
        "t": "Oak desk and lamp"
    }
    start = photo.index(b"\xff\xe1")
    tag = photo[start : start + 2 + int.from_bytes(photo[start + 2 : start + 4])]
    assert "save it upright" in shell.run({"t": "text"}, shell.write("b.jpg", CODE[:2] + tag + CODE[2:])).err


@pytest.mark.parametrize("ink", ["black", "white"])
@pytest.mark.parametrize("suffix", ["png", "gif", "webp", "tiff"])
def test_text_on_a_transparent_background(shell, suffix, ink):
    from PIL import Image, ImageOps

    # Every pixel has the colour of the ink, and only its opacity draws the letters.
    letters = ImageOps.invert(Image.open(io.BytesIO(RECEIPT)).convert("L"))
    picture = Image.new("RGBA", letters.size, ink)
    picture.putalpha(letters.point(lambda level: 255 * (level > 127)))
    picture.save(shell.folder / f"a.{suffix}", lossless=True, exact=True)
    assert shell.run({"t": ["lines", "first"]}, f"a.{suffix}").data == {"t": "Oak desk and lamp"}
