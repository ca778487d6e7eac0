"""Thirty nights of random changes: the table, its history and its changes must all tell the same story."""

import json
from copy import deepcopy
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from random import Random

import pytest

IMPORTS = {
    "seller": ["seller"],
    "sku": ["sku"],
    "price": ["price", "decimal"],
    "until": ["until", "datetime"],
    "tags": ["tags[*]", "decimal"],
    "sizes": {"each": "sizes[*]", "imports": {"label": ["label"]}},
    "seen": "$now",
}
TOP = {"each": "[*]", "decimal": ".", "timezone": "UTC", "rejects": "bad.jsonl", "changes": "changes.jsonl"}
OPTIONS = {"key": ["seller", "sku"], "scope": ["seller"], "not_compared": ["seen"], "max_missing": "100%"}
START = datetime(2026, 3, 1, tzinfo=UTC)
VALUES = {
    "price": lambda random: random.choice([None, Decimal("1.5"), Decimal(20), Decimal("0.25")]),
    "until": lambda random: random.choice([None, START, START + timedelta(hours=1)]),
    "tags": lambda random: [Decimal("0.5"), Decimal(2)][: random.randrange(3)],
    "sizes": lambda random: [{"label": label} for label in random.sample("SML", random.randrange(3))],
}


def new_offer(random):
    return {name: make(random) for name, make in VALUES.items()}


def spelled(random, key, offer):
    """In one of the ways in which its values can be written."""
    zone, places = timezone(timedelta(hours=random.choice([0, 2, -5]))), random.choice([2, 4])
    return {
        "seller": key[0],
        "sku": key[1],
        "price": offer["price"] and f"{offer['price']:.{places}f}",
        "until": offer["until"] and offer["until"].astimezone(zone).isoformat(),
        "tags": [f"{tag:.{places}f}" for tag in offer["tags"]],
        "sizes": offer["sizes"],
    }


def as_time(value):
    time = datetime.fromisoformat(value) if isinstance(value, str) else value
    return time and time.replace(tzinfo=time.tzinfo or UTC)


def offers_in(db, rows, sizes):
    return {
        (seller, sku): {
            "price": price and Decimal(price),
            "until": as_time(until),
            "tags": [Decimal(str(tag)) for tag in db.json(tags)],
            "sizes": [{"label": size[3]} for size in sorted(sizes) if size[:2] == (seller, sku)],
        }
        for seller, sku, price, until, tags, *_ in rows
    }


def valid_at(time, versions):
    return [v for v in versions if as_time(v[-2]) <= time and (v[-1] is None or time < as_time(v[-1]))]


def replay(text):
    offers = {}
    for line in text.splitlines():
        change = json.loads(line, parse_float=Decimal)
        key = (change["key"]["seller"], change["key"]["sku"])
        old, new = (
            {name: as_time(v) if name == "until" else v for name, v in (side or {}).items() if name in VALUES}
            for side in (change["old"], change["new"])
        )
        assert (key in offers) == (change["change"] != "inserted")
        assert old == {name: offers[key][name] for name in old}
        if change["change"] == "updated":
            assert new and all(new[name] != old[name] for name in new)
        offers[key] = offers.get(key, {}) | new
        if change["change"] == "removed":
            del offers[key]
    return offers


@pytest.mark.on
@pytest.mark.parametrize(
    ("db", "missing"),
    [("sqlite", {"mark": "gone_at"}), ("postgresql", "delete"), ("mariadb", "delete")],
    indirect=["db"],
)
def test_thirty_nights(db, shell, missing):
    random, table, nights = Random(f"{db.name} {missing}"), {}, {}
    source = {(seller, str(sku)): new_offer(random) for seller in "ab" for sku in range(8)}
    for night in range(30):
        for _ in range(random.randrange(8)):
            key = (random.choice("ab"), random.choice(["é", "E", "e", *map(str, range(12))]))
            if key not in source:
                source[key] = new_offer(random)
            elif random.random() < 0.4:
                del source[key]
            else:
                name = random.choice(list(VALUES))
                source[key][name] = VALUES[name](random)
        sellers = random.choice(["a", "b", "ab", "ab"])
        feed = {key: offer for key, offer in source.items() if key[0] in sellers}
        bad = set(random.sample(sorted(feed), random.randrange(3)))
        records = [spelled(random, k, v) | ({"price": "ask"} if k in bad else {}) for k, v in feed.items()]
        random.shuffle(records)
        # The last record of a key wins, and what came before it in another file leaves no trace.
        early = [spelled(random, key, new_offer(random)) for key in random.sample(sorted({*feed} - bad), 2)]
        if has_bad_key := random.random() < 0.15:
            records.append({**records[0], "sku": None})
        files = [shell.write("early.json", early), shell.write("feed.json", records)]

        before, now = deepcopy(table), START + timedelta(days=night)
        good = {key: deepcopy(offer) for key, offer in feed.items() if key not in bad}
        brought = {seller for seller, _ in good}
        table = {k: v for k, v in table.items() if has_bad_key or k in feed or k[0] not in brought} | good
        top = {**TOP, "checkpoint": night % 5 == 4}
        config = db.config(IMPORTS, top, mode="sync", history=True, missing=missing, **OPTIONS)
        outcome = shell.run(config, *files, "--now", now.isoformat(), "--report", "report.json", "--jobs", 1)

        assert outcome.status == (3 if bad or has_bad_key else 0), outcome.err
        rows = [row for row in db.rows() if missing == "delete" or row[-1] is None]
        assert offers_in(db, rows, db.rows("item_sizes")) == table
        assert {row[:2] for row in rows if as_time(row[5]) == now} == {*good}
        assert replay(shell.read("changes.jsonl")) == table
        report = json.loads(shell.read("report.json"))
        assert report["removed"] == len(before.keys() - table.keys())
        # Across a checkpoint, a key may change twice.
        if not top["checkpoint"]:
            assert [report[kind] for kind in ("inserted", "updated", "unchanged")] == [
                len(good.keys() - before.keys()),
                sum(key in before and before[key] != good[key] for key in good),
                sum(before.get(key) == good[key] for key in good),
            ]
        nights[now] = deepcopy(table)
    versions, sizes = db.rows("item_history"), db.rows("item_sizes_history")
    for now, table in nights.items():
        assert len(rows := valid_at(now, versions)) == len(table)
        assert offers_in(db, rows, valid_at(now, sizes)) == table
