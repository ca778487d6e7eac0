import json

import pytest


def repaired(shell, imports, old_pages, new_page, **settings):
    """The outcome of the repair, and the record that the config then gives."""
    names = [shell.write(f"old/{number}.html", page) for number, page in enumerate(old_pages)]
    assert shell.run({"imports": imports, **settings}, *names, "-o", "old.jsonl").status == 0
    done = shell.command(
        "repair", "config.json", shell.write("new.html", new_page), "--from", "old.jsonl", "--write"
    )
    run = shell.command("config.json", "new.html")
    return done, run.data if run.status == 0 else None


@pytest.mark.parametrize(
    ("label", "other", "old", "new"),
    [
        ("Weight", "Load", ("Oak writing desk", "12"), ("Cherry wardrobe", "31")),
        ("Gewicht", "Traglast", ("Schreibtisch Eiche", "12"), ("Kleiderschrank Kirsche", "31")),
        ("重量", "耐荷重", ("オークの書き物机", "12"), ("桜材の洋服だんす", "31")),
    ],
)
def test_another_record_is_read_by_its_label(shell, label, other, old, new):
    imports = {"name": ["css:.name", "one"], "kg": [f"//th[.='{label}']/../td", "one", "int"]}
    before = f"<meta charset=utf-8><p class=name>{old[0]}</p><table><tr><th>{label}<td>{old[1]}</table>"
    after = f"<meta charset=utf-8><h1>{new[0]}</h1><dl><dt>{other}<dd>40<dt>{label}<dd>{new[1]}</dl>"
    done, record = repaired(shell, imports, [before], after)
    assert (done.status, record) == (0, {"name": new[0], "kg": 31})
    assert label in shell.read("config.json") or json.dumps(label)[1:-1] in shell.read("config.json")


def test_a_pattern_that_no_longer_fits_gives_way_and_the_checks_stay(shell):
    imports = {
        "name": ["css:h1", "one"],
        "area": ["css:p", "one", {"regex": r"~(\d+)"}, "int", {"range": {"max": 900}}],
    }
    page = "<h1>Villa by the lake</h1><p>7 rooms, {}310 m2</p>"
    done, record = repaired(shell, imports, [page.format("~")], page.format("area: ca. "))
    assert (done.status, record["area"]) == (0, 310)
    assert json.loads(shell.read("config.json"))["imports"]["area"][-2:] == imports["area"][-2:]


def test_a_value_that_has_moved_into_structured_data(shell):
    imports = {"name": ["css:h1", "one"], "maker": ["css:.maker", "one", "upper"]}
    data = json.dumps({"@type": "Product", "brand": {"name": "Holm &amp; Sons"}})
    heading = "<h1>Oak writing desk</h1>"
    after = f"{heading}<script type=application/ld+json>{data}</script>"
    done, record = repaired(shell, imports, [f"{heading}<p class=maker>Holm &amp; Sons</p>"], after)
    assert (done.status, record["maker"]) == (0, "HOLM & SONS")


def test_an_edited_text_is_taken_whole(shell):
    imports = {"name": ["css:h1", "one"], "first": ["css:.a", "first"]}
    heading = "<h1>Irish cheesecake</h1>"
    after = f"{heading}<ul class=needs><li>100 g soft butter, plus extra<li>250 g biscuits</ul>"
    _, record = repaired(shell, imports, [f"{heading}<p class=a>100 g soft butter</p>"], after)
    assert record["first"] == "100 g soft butter, plus extra"


def test_a_value_in_a_menu_is_not_the_field(shell):
    imports = {"name": ["css:h1", "one"], "room": ["css:.room", "max_one"]}
    menu = "<h1>Oak writing desk</h1><nav><a href=/1>Study</a> <a href=/2>Kitchen</a></nav>"
    done, record = repaired(shell, imports, [f"{menu}<p class=room>Study</p>"], menu)
    assert (done.status, record["room"]) == (3, None)


def test_a_recommendation_does_not_make_the_page_an_earlier_record(shell):
    imports = {"name": ["css:h1", "one"], "price": ["css:.cost", "one", "decimal"]}
    after = (
        "<h1>Cherry wardrobe</h1><span itemprop=price>310.00</span>"
        "<div class=more><a href=/1>Oak writing desk</a> <b>249.00</b></div>"
    )
    _, record = repaired(shell, imports, ["<h1>Oak writing desk</h1><p class=cost>249.00</p>"], after)
    assert record["price"] == 310


def test_a_dead_main(shell):
    imports = {"name": ["css:h2", "one"], "code": ["css:p", "one"]}
    page = "<h2>Shop</h2><div class={}><h2>Oak writing desk</h2><p>A-1001</p></div>"
    done, record = repaired(shell, imports, [page.format("item")], page.format("product"), main="css:.item")
    assert (done.status, record) == (0, {"name": "Oak writing desk", "code": "A-1001"})


def described(heading, shown="", summary="", data=None):
    script = f"<script type=application/ld+json>{json.dumps(data)}</script>" if data else ""
    return f"<meta charset=utf-8><meta name=description content='{summary}'>{script}<h1>{heading}</h1>{shown}"


DESCRIBED = {"name": ["css:h1", "one"], "description": ["css:.intro", "max_one"]}
DESK = "Schreibtisch aus Eiche"
INTRO = "Ein schmaler Tisch aus geölter Eiche mit zwei Schubladen."
EDITED = "Dieser schmale Tisch aus geölter Eiche hat drei Schubladen und ein Fach."
SUMMARY = "Ein schmaler Tisch aus Eiche mit zwei Schubladen, jetzt kaufen."


def test_what_is_both_shown_and_stated_beats_a_summary_for_search_engines(shell):
    after = described(DESK, f"<p class=x1>{EDITED}</p>", SUMMARY, {"@type": "Product", "description": EDITED})
    _, record = repaired(shell, DESCRIBED, [described(DESK, f"<p class=intro>{INTRO}</p>")], after)
    assert record["description"] == EDITED


@pytest.mark.parametrize(
    "rest",
    [
        {"summary": SUMMARY},
        {"shown": "<dl><dt>Description<dd>Versand in zwei Wochen, frei Haus.</dl>"},
        {"shown": "<p><a href=/eiche>Eiche</a> <a href=/tisch>Ein schmaler Tisch</a></p>"},
        {
            "data": [
                {"@type": "Product", "name": DESK, "sku": "A-1", "color": "natur"},
                {"@type": "Organization", "description": "Wir bauen Möbel, seit 1921."},
            ]
        },
    ],
    ids=["summary", "label", "tags", "publisher"],
)
def test_a_text_that_is_gone_is_not_replaced_by_one_witness(shell, rest):
    before = described(DESK, f"<p class=intro>{INTRO}</p>")
    done, record = repaired(shell, DESCRIBED, [before], described(DESK, **rest))
    assert (done.status, record["description"]) == (3, None)


def test_a_path_that_now_finds_a_teaser(shell):
    imports = {"name": ["css:h2", "first"], "code": ["css:p", "one"]}
    after = "<h2>New: the oak writing desk</h2><h1>Oak writing desk</h1><p>A-1001</p>"
    _, record = repaired(shell, imports, ["<h2>Oak writing desk</h2><p>A-1001</p>"], after)
    assert record["name"] == "Oak writing desk"


def test_an_edit_that_the_structured_data_has_missed_is_no_redesign(shell):
    before = described(DESK, f"<p class=intro>{INTRO}</p>")
    after = described(DESK, f"<p class=intro>{EDITED}</p>", data={"@type": "Product", "description": INTRO})
    done, record = repaired(shell, DESCRIBED, [before], after)
    assert (done.err, record["description"]) == ("nothing needs repair\n", EDITED)


def test_a_heading_that_led_to_the_value_is_not_the_value(shell):
    imports = {"step": ["//h3[.='Εκτέλεση']/following-sibling::p[1]", "max_one"]}
    before = "<meta charset=utf-8><h3>Εκτέλεση</h3><p>Πλένουμε τις ντομάτες και τις κόβουμε.</p>"
    done, record = repaired(shell, imports, [before], "<meta charset=utf-8><h1>Ψητά αυγά στον φούρνο</h1>")
    assert (done.status, record) == (3, {"step": None})


def test_the_author_of_a_review_is_not_the_author(shell):
    imports = {"name": ["css:h1", "one"], "author": ["css:.by", "max_one"]}
    data = {"@type": "Book", "review": [{"author": {"name": "Jacky Smith"}}]}
    after = described("Winter roads", "<p>Jacky Smith</p>", data=data)
    done, record = repaired(shell, imports, [described("Winter roads", "<p class=by>Ann Lee</p>")], after)
    assert (done.status, record["author"]) == (3, None)


def test_a_learnt_path_follows_what_the_page_is_about_and_falls_back_on_its_heading(shell):
    def page(headline, data=True):
        things = [
            {"@type": "WebPage", "name": headline},
            {"@type": "Product", "name": DESK, "sku": "A-1", "color": "natur"},
        ]
        return described(headline, data=things if data else None)

    shell.write(
        "config.json", shell.command("learn", shell.write("old.html", page(DESK)), f"-ename={DESK}").out
    )
    for later in (page(f"Neu: {DESK}, jetzt kaufen"), page(DESK, data=False)):
        assert shell.command("config.json", shell.write("new.html", later)).data == {"name": DESK}


def test_the_author_of_a_comment_is_not_the_pages(shell):
    imports = {"title": ["css:h1", "one"], "author": ["css:.by", "one"]}
    comment = (
        "<article itemprop=comment itemscope itemtype=https://schema.org/Comment>"
        "<p itemprop=author>Bob Marsh</p><p itemprop=text>Lovely, thank you</p></article>"
    )
    done, _ = repaired(
        shell, imports, ["<h1>Plum cake</h1><p class=by>Ann Leeson</p>"], f"<h1>Pear tart</h1>{comment}"
    )
    assert (done.status, "Bob Marsh" in done.err) == (3, False)
