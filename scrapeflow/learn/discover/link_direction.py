"""What a link's words, markup and arrows say about the way in which it leads through a listing."""

import re
from typing import Literal

from scrapeflow.learn.discover.page_numbers import names_of
from scrapeflow.learn.paths.names import words_of
from scrapeflow.markup.dom import Element

Direction = Literal["on", "back", "end"] | None

# How "next" and "older" begin in widely used languages. They are one sign of several, so others work too.
_ON = re.compile(
    r"\b(?:next|older|weiter|nächst|älter|suiv|siguient|próxim|seguinte|següent|successiv|avanti|volgende|"
    r"nästa|neste|næste|seuraav|następn|další|ďalš|következ|următo|sonraki|berikut|selanjut|tiếp|sljedeć|"
    r"след|далее|дальше|впер[её]д|наступн|далі|επόμεν|הבא|التالي|بعد|अगल|পরবর্তী)|ถัดไป|次|下一?[页頁]|다음"
)
_BACK = re.compile(
    r"\b(?:prev|newer|zurück|vorherig|neuer|préc[ée]d|anterior|preced|vorige|föregå|forrige|edellin|"
    r"poprzedn|předchoz|előző|önceki|sebelum|trước|пред|назад|поперед|προηγ|הקודם|السابق|قبل|पिछल)|"
    r"ก่อนหน้า|前へ|前の|上一?[页頁]|이전"
)
_END = re.compile(r"\b(?:first|last|erste|letzte|derni|últim|послед)|[首尾末][页頁]|[>›»]\||\|[<‹«]")
# Browsers mirror the brackets in right-to-left text, but not the arrows.
_BRACKETS = {"on": ">›»⟩❯＞〉》≫", "back": "<‹«⟨❮＜〈《≪"}
_ARROWS = {"right": "→⇒▶►▸➔➜", "left": "←⇐◀◄◂"}
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")


def is_right_to_left(text: str) -> bool:
    return len(_RIGHT_TO_LEFT.findall(text)) > len(text) / 50


def _markup_words(link: Element) -> set[str]:
    """The words in its attributes and in those of its icon, such as a picture's file name."""
    values = [
        (own.attr(name) or "").rpartition("/")[2][:200]
        for own in link.iter_elements(include_self=True)
        for name in own.attrs
        if name not in ("style", "d") and (own != link or name != "href")
    ]
    return names_of(link).union(*map(words_of, values))


def direction_by_words(link: Element) -> Direction:
    """Its text counts first, since a pager's two links may stand in one `prev-next`."""
    for text in (link.text.lower(), " ".join(_markup_words(link))):
        if _ON.search(text):
            return "on"
        if _BACK.search(text):
            return "back"
        if _END.search(text):
            return "end"
    return None


def direction_by_arrow(link: Element, right_to_left: bool) -> Direction:
    """By a sign at either end of its text or, if it has no text, by the name of its icon."""
    text = link.text.strip()
    sides: dict[Direction, str] = (
        {"on": "left", "back": "right"} if right_to_left else {"on": "right", "back": "left"}
    )
    for direction, side in sides.items():
        signs = _BRACKETS[str(direction)] + _ARROWS[side]
        if (text[0] in signs or text[-1] in signs) if text else side in _markup_words(link):
            return direction
    return None
