"""`:checked` and `:empty` match what they match in Chromium."""

import shutil

import pytest

PAGE = """<!DOCTYPE html><body>
<select><option id=a1 disabled>-<optgroup disabled><option id=a2>-</optgroup>
<option id=a3>S<option id=a4>M</select>
<select><option id=b1>S<option id=b2 selected>M<optgroup><option id=b3 selected>L</optgroup></select>
<select multiple><option id=c1 selected>S<option id=c2>M<option id=c3 selected>L</select>
<select size=3><option id=d1>S</select><select multiple><option id=d2>S</select>
<form><input id=e1 type=radio name=r checked><p><input id=e2 type=RADIO name=r checked></p></form>
<form><input id=e3 type=radio name=r checked><input id=e4 type=checkbox checked><input id=e5 checked></form>
<div id=f1> </div><div id=f2></div><div id=f3><!-- c --></div><div id=f4 title=":empty"><br></div>"""
EXPECTED = {
    ":checked": "a3 b3 c1 c3 e2 e3 e4",
    "select[multiple] > :not(:checked)": "c2 d2",
    "div:empty": "f2 f3",
    "div:not(:empty)": "f1 f4",
    "div[title=':empty']": "f4",
}


@pytest.mark.parametrize("form", ["css:{}::attr(id)", 'xquery:css("{}")/@id'])
def test_what_they_match(shell, form):
    imports = {f"f{n}": form.format(selector) for n, selector in enumerate(EXPECTED)}
    found = shell.run(imports, shell.write("in.html", PAGE)).data
    assert list(map(" ".join, found.values())) == list(EXPECTED.values())


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not on the PATH")
def test_chromium_agrees():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content(PAGE)
        ids = "elements => elements.map(element => element.id).join(' ')"
        assert {selector: page.eval_on_selector_all(selector, ids) for selector in EXPECTED} == EXPECTED
