"""`learn` with no examples tells the price that is asked from a former one."""

import pytest

from tests.learn.test_discovery import learnt
from tests.learn.test_shop_markup import PRICES, column, page

FORMER = [None, 100, None, None, 100, None]


def shop(usual, reduced=None, around="<div>{}</div>"):
    """The second and the fifth record are reduced."""
    return page(
        lambda n: f"<div class=card><h3>{{link}}</h3>{reduced if reduced and FORMER[n] else usual}</div>",
        around,
    )


REDUCTIONS = {
    "bare unless reduced": (
        "<p class=price>£{price} <span class=net>Net: £{n}.50</span></p>",
        "<p class=price><span class=price-new>£{price}</span> <span class=price-old>£100.00</span> "
        "<span class=net>Net: £{n}.50</span></p>",
    ),
    "generated classes": (
        "<div><p class='body css-9l3uo3'>£{price}</p></div>",
        "<div><p class='body css-1xk2pq'>£100.00</p><p class='body css-k29dla'>£{price}</p></div>",
    ),
    "with captions": (
        "<div class=box><span><span class=price>£{price}</span></span></div>",
        "<div class=box><span class=special-price><i class=price-label>Angebot</i><span class=price>£{price}"
        "</span></span><span class=old-price><i class=price-label>Bisher</i><span class=price>£100.00</span>"
        "</span></div>",
    ),
    "hidden unless reduced": (
        "<p><span class=was style='display: none'>£{price}</span> <span class=now>£{price}</span></p>",
        "<p><span class=was>£100.00</span> <span class=now>£{price}</span></p>",
    ),
    "test ids": (
        "<div><p data-testid=value class=sc-kpDqfm>£{price}</p></div>",
        "<div><p data-testid=original class=sc-kpDqfm>£100.00</p>"
        "<p data-testid=value class=sc-kpDqfm>£{price}</p></div>",
    ),
}


@pytest.mark.parametrize("name", REDUCTIONS)
def test_the_higher_of_two_prices_is_the_former(shell, name):
    _, records = learnt(shell, shop(*REDUCTIONS[name]))
    assert (column(records, "price"), column(records, "old_price")) == (PRICES, FORMER)
    assert set(records[0]) <= {"title", "url", "price", "old_price", "net"}


def test_a_style_in_the_page_crosses_out_a_price_that_every_record_has(shell):
    sheet = "<style>.xa {{ text-decoration: line-through }}</style><div>{}</div>"
    _, records = learnt(shell, shop("<p class=xa>£2,00{n}.00</p><p class=xb>£{price}</p>", around=sheet))
    assert (column(records, "price"), records[1]["old_price"]) == (PRICES, 2001)


def test_a_price_beside_a_fee_is_no_former_price(shell):
    usual = "<p class=cost>£{price}</p>"
    _, records = learnt(shell, shop(usual, usual + "<p class=shipping>£4{n}.00</p>"))
    assert column(records, "price") == PRICES
    assert "old_price" not in records[0]


@pytest.mark.parametrize(
    ("usual", "reduced"),
    [
        (
            "<p class=price><bdi><i>£</i>{price}</bdi></p>",
            "<p class=price><del><bdi><i>£</i>100.00</bdi></del><span class=screen-reader-text>Was £100.00"
            "</span><ins><bdi><i>£</i>{price}</bdi></ins></p>",
        ),
        ("<b class=price>£{price}</b>", "<s><b class=price>£100.00</b></s><b class=price>£{price}</b>"),
    ],
)
def test_a_reduction_may_first_show_on_a_later_page(shell, apply, usual, reduced):
    done, _ = learnt(shell, shop(usual))
    assert column(apply(done, shop(usual, reduced)), "price") == PRICES


def test_a_second_amount_that_nothing_crosses_out_is_refused(shell):
    usual = "<p class=price>£{price}</p>"
    done, _ = learnt(shell, shop(usual))
    later = shop(usual, "<p class=price>£{price} <span class=rrp>£100.00</span></p>")
    assert "more than one number" in shell.run(done.data, shell.write("2.html", later), "-o", "-").err


@pytest.mark.parametrize("currency", ["kr", "руб.", "Kč"])
def test_spaces_group_the_digits_of_a_price(shell, currency):
    _, records = learnt(shell, shop(f"<p>38{{n}} 900 {currency}</p>"))
    assert column(records, "price") == [380_900 + 1000 * n for n in range(6)]
