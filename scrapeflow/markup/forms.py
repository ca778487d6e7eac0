"""Fills in and submits an HTML form as a browser would."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from turbohtml import Document, Element

from scrapeflow.core.document import Page
from scrapeflow.core.encoding import codec_name
from scrapeflow.core.errors import BadValue, did_you_mean
from scrapeflow.core.request import Fields, Request, Upload, form_encoded, pairs_of
from scrapeflow.values.links import address_of, target_of

_CONTROLS = "input,button,select,textarea"
_TABLE_PARTS = ("table", "tbody", "thead", "tfoot", "tr")
_Entries = list[tuple[str, Any]]


def submit_form(form: Any, page: Page, values: Fields = (), *, only_known: bool = False) -> Request:
    """The request that pressing Enter in the form sends, once `values` are typed in.

    A value for a checkbox may be true or false; one for a <select> may be an option's label; one that
    names a submit button presses it. Other names are added, or refused if `only_known`.
    """
    if type(form) is not Element or form.tag != "form":
        raise BadValue("the path must match a <form>", "bad_form")
    controls = [control for control in _controls_of(form) if not _is_disabled(control)]
    given: dict[str, list[Any]] = {}
    for name, value in pairs_of(values):
        given.setdefault(name, []).append(value)
    names = list(filter(None, (control.attr("name") for control in controls)))
    for name in given:
        if only_known and name not in names:
            raise BadValue(f'the form has no field "{name}"{did_you_mean(name, names)}', "bad_form")
    button = _pressed(controls, given)
    entries: _Entries = []
    typed: set[str] = set()
    for control in controls:
        name = control.attr("name") or ""
        if name not in given or (_is_button(control) and control != button):
            entries += _entries(control, name, control == button)
        elif name not in typed:
            typed.add(name)
            same_name = [other for other in controls if other.attr("name") == name]
            entries += [(name, value) for wanted in given[name] for value in _chosen(same_name, wanted)]
    entries += [(name, value) for name in given if name not in typed for value in given[name]]
    return _request(form, button, page, entries)


def asks_for_password(form: Any) -> bool:
    """Whether it has exactly one password field; a form with two is for signing up, or for changing it."""
    return type(form) is Element and [_kind(control) for control in _controls_of(form)].count("password") == 1


def _controls_of(form: Element) -> Iterator[Element]:
    """In the page's order: those inside it, those that name it, and those that a table split from it."""
    root = [form, *form.ancestors][-1]
    is_split_by_table = type(form.parent) is Element and form.parent.tag in _TABLE_PARTS and not len(form)
    around = (form.closest("table") or form) if is_split_by_table else form
    later_forms = [_place(other) for other in around.select("form") if _place(other) > _place(form)]
    end = min(later_forms, default=(1 << 60, 0))
    in_table = set(around.select(_CONTROLS)) if is_split_by_table else set()
    # What stands between a table's rows is moved to before the table, but keeps its place in the source.
    last = max(map(_place, [form, *around.select("*")])) if is_split_by_table else (0, 0)
    for control in root.select(_CONTROLS):
        if (owner := control.attr("form")) is not None:
            if owner and owner == form.attr("id"):
                yield control
        elif control.closest("form") == form or (
            is_split_by_table
            and _place(form) < _place(control) < end
            and (control in in_table or _place(control) < last)
        ):
            yield control


def _place(element: Element) -> tuple[int, int]:
    return element.source_line or 0, element.source_col or 0


def _kind(control: Element) -> str:
    if control.tag not in ("input", "button"):
        return control.tag
    return (control.attr("type") or ("submit" if control.tag == "button" else "text")).strip().lower()


def _is_button(control: Element) -> bool:
    return _kind(control) in ("submit", "image", "button", "reset")


def _is_disabled(control: Element) -> bool:
    if control.attr("disabled") is not None:
        return True
    return control.matches("fieldset[disabled] *") and not control.matches("fieldset[disabled] > legend *")


def _pressed(controls: list[Element], given: dict[str, list[Any]]) -> Element | None:
    buttons = [control for control in controls if _kind(control) in ("submit", "image")]
    named = [button for button in buttons if button.attr("name") in given]
    exact = [button for button in named if button.attr("value") in given[button.attr("name") or ""]]
    return next(iter(exact or named or buttons), None)


def _entries(control: Element, name: str, is_pressed: bool) -> _Entries:
    kind, value = _kind(control), control.attr("value")
    if kind == "image" and is_pressed:
        return [(f"{name}.{axis}".lstrip("."), "0") for axis in "xy"]
    if not name or (_is_button(control) and not is_pressed):
        return []
    if kind in ("checkbox", "radio"):
        return [(name, "on" if value is None else value)] if control.attr("checked") is not None else []
    if kind == "select":
        return [(name, _option_value(option)) for option in _selected(control)]
    if kind == "file":
        return [(name, Upload(b"", ""))]
    return [(name, control.text if kind == "textarea" else value or "")]


def _option_value(option: Element) -> str:
    value = option.attr("value")
    return " ".join(option.text.split()) if value is None else value


def _selected(select: Element) -> list[Element]:
    options = select.select("option")
    enabled = [option for option in options if not option.matches("[disabled], optgroup[disabled] *")]
    chosen = [option for option in options if option.attr("selected") is not None]
    if select.attr("multiple") is None:
        is_drop_down = (select.attr("size") or "1").strip() in ("0", "1")
        chosen = chosen[-1:] or (enabled[:1] if is_drop_down else [])
    return [option for option in chosen if option in enabled]


def _chosen(same_name: list[Element], wanted: Any) -> list[Any]:
    """What the controls of one name send when the user asks for this value."""
    ticked = [control for control in same_name if _kind(control) in ("checkbox", "radio", "submit")]
    if ticked and wanted is True:
        return [ticked[0].attr("value") or "on"]
    if ticked and (wanted is False or wanted is None):
        return [control.attr("value") or "" for control in same_name if _kind(control) == "hidden"]
    options = [option for control in same_name for option in control.select("option")]
    if str(wanted) not in map(_option_value, options):
        for option in options:
            if " ".join(option.text.split()) == wanted:
                return [_option_value(option)]
    return [wanted]


def _request(form: Element, button: Element | None, page: Page, entries: _Entries) -> Request:
    def setting(name: str) -> str:
        own = button.attr(f"form{name}") if button is not None else None
        return ((form.attr(name) or "") if own is None else own).strip()

    action = setting("action").partition("#")[0]
    url = target_of(action, page) if action else page.url or address_of(page)
    if url is None:
        raise BadValue(f'a script sends this form ("{action}"), so it can\'t be filled in', "bad_form")
    encoding = _encoding(form, page)
    entries = [(n, re.sub(r"\r\n?|\n", "\r\n", v) if isinstance(v, str) else v) for n, v in entries]
    if setting("method").lower() != "post":
        url = urlsplit(url)._replace(query=form_encoded(entries, encoding), fragment="").geturl()
        return Request(url, referrer=address_of(page))
    request, kind = Request(url, referrer=address_of(page)), setting("enctype").lower()
    if kind == "multipart/form-data":
        return request.with_multipart(entries, encoding)
    if kind == "text/plain":
        text = "".join(f"{name}={value}\r\n" for name, value in entries)
        return request.with_body(text.encode(encoding, "xmlcharrefreplace"), kind)
    return request.with_form(entries, encoding)


def _encoding(form: Element, page: Page) -> str:
    declared = (
        page.root.encoding
        if type(page.root) is Document and page.root.select_one("meta[charset],meta[content*=charset]")
        else None
    )
    for label in (
        *(form.attr("accept-charset") or "").replace(",", " ").split(),
        page.document.encoding,
        declared,
    ):
        try:
            if label and not (codec := codec_name(label)).startswith(("utf-16", "utf-32")):
                return codec
        except ValueError:
            continue
    return "utf-8"
