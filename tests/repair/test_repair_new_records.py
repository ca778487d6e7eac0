"""Listings in which no earlier record is left, and no class says what it holds."""

import pytest

NAMES = ("title", "author", "shelf", "year", "pages", "price")
BOOKS = {
    "ru": [
        ("Дорога через зимний лес", "Анна Соколова", "РУ-4411", 1998, 312, "540.00"),
        ("Письма из старого дома", "Пётр Орлов", "РУ-5120", 2004, 208, "399.50"),
        ("Река, которая помнит всё", "Мария Белова", "РУ-6093", 2011, 456, "720.00"),
        ("Семь дней на маяке", "Иван Громов", "РУ-7342", 1987, 176, "310.90"),
        ("Город без теней и часов", "Ольга Зимина", "РУ-8015", 2019, 384, "650.00"),
        ("Последний поезд на север", "Борис Лунин", "РУ-9127", 1992, 264, "480.25"),
        ("Сад за высокой стеной", "Вера Ильина", "РУ-1208", 2008, 340, "575.00"),
        ("Тихая музыка осенних улиц", "Олег Маслов", "РУ-2391", 2015, 192, "365.50"),
        ("Остров забытых карт", "Нина Жукова", "РУ-3460", 2001, 428, "699.00"),
        ("Записки сельского почтальона", "Лев Титов", "РУ-4582", 1979, 240, "420.75"),
    ],
    "ja": [
        ("冬の森を抜ける長い道の物語", "佐藤花子", "JP-4411", 1998, 312, "540.00"),
        ("古い家から届いた七通の手紙", "鈴木一郎", "JP-5120", 2004, 208, "399.50"),
        ("すべてを覚えている川のほとりで", "高橋愛", "JP-6093", 2011, 456, "720.00"),
        ("灯台で過ごした七日間の記録", "田中健太", "JP-7342", 1987, 176, "310.90"),
        ("影も時計もない町の図書館", "伊藤美咲", "JP-8015", 2019, 384, "650.00"),
        ("北へ向かう最後の夜行列車", "渡辺翔", "JP-9127", 1992, 264, "480.25"),
        ("高い塀の向こうにある秘密の庭", "山本直子", "JP-1208", 2008, 340, "575.00"),
        ("秋の通りに流れる静かな音楽", "中村大輔", "JP-2391", 2015, 192, "365.50"),
        ("忘れられた地図の島を探して", "小林優", "JP-3460", 2001, 428, "699.00"),
        ("村の郵便配達人が残した日記", "加藤雄二", "JP-4582", 1979, 240, "420.75"),
    ],
}
TYPES = {"year": ["int"], "pages": ["int"], "price": ["decimal"]}


def page(books, order, form, first=""):
    items = ("".join(form.format(name=NAMES[at], at=at, value=book[at]) for at in order) for book in books)
    return f"<meta charset=utf-8><main><ul>{first}{''.join(f'<li>{item}</li>' for item in items)}</ul></main>"


def repair(shell, books, order, first=""):
    """The outcome, and the records of the new books before and after the redesign."""
    config = {
        "each": "css:li:has(.title)",
        "imports": {n: [f"css:.{n}", "max_one", *TYPES.get(n, [])] for n in NAMES},
    }
    old = "<p class={name}>{value}</p>"
    wanted = shell.run(config, shell.write("later.html", page(books[5:], range(6), old))).data
    assert (
        shell.run(config, shell.write("old.html", page(books[:5], range(6), old)), "-o", "old.csv").status
        == 0
    )
    shell.write("new.html", page(books[5:], order, "<div class=x{at}>{value}</div>", first))
    done = shell.command("repair", "config.json", "new.html", "--from", "old.csv", "--write")
    return done, wanted, shell.command("config.json", "new.html").data


@pytest.mark.parametrize("language", BOOKS)
def test_the_columns_have_changed_places(shell, language):
    done, wanted, found = repair(shell, BOOKS[language], (5, 2, 1, 4, 0, 3))
    assert (done.status, found) == (0, wanted), done.err


@pytest.mark.parametrize("gone", ["author", "pages", "price"])
def test_no_other_column_takes_the_place_of_one_that_is_gone(shell, gone):
    done, wanted, found = repair(shell, BOOKS["ru"], [at for at, name in enumerate(NAMES) if name != gone])
    assert (done.status, found) == (3, [record | {gone: None} for record in wanted]), done.err


def test_an_advert_is_no_record(shell):
    advert = "<li><div class=x0>Скидки</div><div class=x1>!</div></li>"
    done, wanted, found = repair(shell, BOOKS["ru"], range(6), advert)
    assert (done.status, found) == (0, wanted), done.err


def test_an_earlier_record_that_is_built_otherwise_is_kept(shell):
    books = BOOKS["ru"][:5]
    odd = "<li>" + "".join(f"<div><b class=x{at}>{value}</b></div>" for at, value in enumerate(books[0]))
    done, _, found = repair(shell, [*books, *books[1:]], range(6), odd)
    assert [record["title"] for record in found] == [book[0] for book in books], done.err


TWO_YEARS = [(*book[:4], book[3] + 3 - 2 * (n % 4), book[5]) for n, book in enumerate(BOOKS["ru"])]


def test_their_order_tells_two_columns_of_one_form_apart(shell):
    done, wanted, found = repair(shell, TWO_YEARS, range(6))
    assert (done.status, found) == (0, wanted), done.err


def test_unless_the_other_columns_have_changed_places(shell):
    done, _, found = repair(shell, TWO_YEARS, (5, 4, 2, 3, 1, 0))
    assert (done.status, "it could be either" in done.err, found[0]["year"]) == (3, True, None)


def test_a_new_record_that_is_built_otherwise_is_kept(shell):
    odd = "<li>" + "".join(
        f"<div><b class=x{at}>{value}</b></div>" for at, value in enumerate(BOOKS["ja"][0])
    )
    done, _, found = repair(shell, BOOKS["ru"], range(6), odd)
    assert len(found) == 6, done.err


def test_one_earlier_record_leads_to_no_other_records_value(shell):
    books = BOOKS["ru"]
    # The first book is still there with a new price, and the third now has its old one.
    later = [(*books[0][:5], "512.00"), books[5], (*books[6][:5], books[0][5]), *books[7:]]
    done, wanted, found = repair(shell, [*books[:5], *later], range(6))
    assert (done.status, found) == (0, wanted), done.err
