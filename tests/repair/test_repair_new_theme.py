"""A blog that changes its theme, and still shows the same posts or only new ones."""

import pytest

TITLES = [
    "Three days on the river in a borrowed canoe",
    "Coffee without a filter",
    "Five knots that earn their keep in a storm",
    "Reading an eddy line",
    "What we found under the old railway bridge",
    "A night on the loch",
    "Ice on the blades before the sun was up",
    "Varnish versus oil",
    "New access rules for the upper valley explained",
    "Packing a dry bag",
    "How the club bought its second trailer",
    "Wind against tide",
]
WORDS = ["kayak", "rivers", "winter", "gear", "budget"]
POSTS = [
    {
        "title": title,
        "url": f"https://blog.example/posts/{title.lower().replace(' ', '-')}/",
        "author": ["Ann Lee", "Bob Marsh", "Cy Okafor"][n % 3],
        "date": f"2026-03-{13 + n}",
        "tags": sorted(WORDS[n % 3 :][: 1 + (n + 1) % 3]),
    }
    for n, title in enumerate(TITLES)
]
SAME, NEW = POSTS[:6], POSTS[6:]
CONFIG = {
    "each": "css:article",
    "imports": {
        "title": ["css:.title", "first"],
        "url": ["css:.permalink::attr(href)", "first"],
        "author": ["css:.name", "first"],
        "date": ["css:time", "first", "date"],
        "tags": ["css:.tag"],
    },
}
PARTS = {
    "title": "<h2><a href={url}>{title}</a></h2>",
    "author": "<span class=by>{author}</span>",
    "date": "<span class=day>{date}</span>",
    "tags": "<p class=terms>{tags}</p>",
}
either_posts = pytest.mark.parametrize("posts", [SAME, NEW], ids=["same", "new"])


def markup(post, tag="<a href=/t/{0}>{0}</a>", around="<li class=post>{}</li>", **parts):
    title = post["title"]
    texts = post | {
        "tags": "<span>, </span>".join(map(tag.format, post["tags"])),
        "cut": title if len(title) < 25 else title[:22] + "…",
        "path": post["url"].removeprefix("https://blog.example"),
        "in_folder": post["url"].removeprefix("https://blog.example/"),
        "number": TITLES.index(title),
    }
    return around.format(" ".join((PARTS | parts).values()).format(**texts))


def repaired(shell, *pages, config=CONFIG):
    """The outcome, and the records of the new config."""
    head = "<meta charset=utf-8><base href=https://blog.example/>"
    files = [shell.write(f"{n}.html", head + page) for n, page in enumerate(pages)]
    earlier = shell.write("old.json", [{name: own[name] for name in config["imports"]} for own in SAME])
    done = shell.command("repair", shell.write("blog.json", config), *files, "--from", earlier, "--write")
    return done, shell.command("blog.json", *files, "-o", "-").data if done.status == 0 else None


def listing(posts, **changes):
    return f"<main><ul>{''.join(markup(post, **changes) for post in posts)}</ul></main>"


CHANGES = {
    "a title is cut short": {"title": "<h2><a href={url} title='{title}'>{cut}</a></h2>"},
    "links are relative": {"title": "<h2><a href={path}>{title}</a></h2>"},
    "links are relative to the folder": {"title": "<h2><a href={in_folder}>{title}</a></h2>"},
    "a path that still works gives relative links": {
        "title": "<h2><a class=permalink href={path}>{title}</a></h2>"
    },
    "tags have a mark": {"tag": "<a href=/t/{0}>#{0}</a>"},
    "a path that still works gives marks": {"tag": "<a class=tag href=/t/{0}>#{0}</a>"},
    "a path that still works gives a word more": {"author": "<span class=name>Written by {author}</span>"},
    "tags are one text": {"tags": "<p class=tag>{tags}</p>", "tag": "{0}"},
    "tags follow a label": {"tags": "<div><p>Tags:</p><div>{tags}</div></div>"},
    "the date is in a title": {"date": "<span title={date}>last spring</span>"},
    "a path now gives the authors": {"author": "<span class=title>{author}</span>"},
    "a path now gives the titles": {"title": "<h2><a class=name href={url}>{title}</a></h2>"},
    "a record has two elements": {
        "around": "{}",
        "title": "<dt><a href={url}>{title}</a></dt><dd>",
        "tags": "<p class=terms>{tags}</p></dd>",
    },
}


@either_posts
@pytest.mark.parametrize("change", CHANGES)
def test_the_records_are_as_before(shell, posts, change):
    done, found = repaired(shell, listing(posts, **CHANGES[change]))
    assert found == posts, done.err


def test_tags_in_another_order_are_the_same(shell):
    posts = [post | {"tags": post["tags"][::-1]} for post in SAME]
    done, found = repaired(shell, listing(posts))
    assert found == posts, done.err


@either_posts
def test_the_links_of_headings_have_another_form(shell, posts):
    title = "<h2><a href=https://www.blog.example/?p=1{number}>{title}</a></h2>"
    done, found = repaired(shell, listing(posts, title=title))
    wanted = [post | {"url": f"https://www.blog.example/?p=1{POSTS.index(post)}"} for post in posts]
    assert found == wanted, done.err


@either_posts
def test_an_each_that_still_works_now_takes_other_elements_too(shell, posts):
    notices = "<article><h2>Cookies</h2></article><article><h2>Join us</h2></article>"
    page = listing(posts, around="<article class=post>{}</article>") + f"<div>{notices}</div>"
    done, found = repaired(shell, page)
    assert found == posts, done.err


def test_earlier_records_prove_an_each_though_most_fields_are_gone(shell):
    title = "<h2>{title}</h2>"
    done, _ = repaired(shell, listing(SAME, title=title, date="", tags=""))
    assert (done.status, '"css:li.post"' in done.err, done.err.count("can't repair")) == (3, True, 3), (
        done.err
    )


@pytest.mark.parametrize(("posts", "around"), [(SAME, "div"), (NEW, "aside")], ids=["same", "new"])
def test_a_caption_is_not_the_author_of_every_page(shell, posts, around):
    config = {"imports": {"title": ["css:h1", "first"], "author": ["css:.name", "first"]}}
    caption = f"<{around}><span class=name>Latest posts</span></{around}>"
    done, _ = repaired(shell, *(f"<h1>{post['title']}</h1>{caption}" for post in posts), config=config)
    assert (done.status, 'can\'t repair "author"' in done.err) == (3, True)


def test_new_posts_by_one_new_author_need_no_repair(shell):
    config = {"imports": {"title": ["css:h1", "first"], "author": ["css:.name", "first"]}}
    pages = (f"<h1>{post['title']}</h1><span class=name>Di Wu</span>" for post in NEW)
    assert "nothing needs repair" in repaired(shell, *pages, config=config)[0].err


def test_a_path_that_now_misses_half_of_the_values(shell):
    page = listing(SAME[:3], author="<span class='by name'>{author}</span>") + listing(SAME[3:])
    done, found = repaired(shell, page)
    assert found == SAME, done.err


def test_a_date_has_left_its_attribute(shell):
    config = CONFIG | {"imports": CONFIG["imports"] | {"date": ["css:time::attr(datetime)", "first", "date"]}}
    done, found = repaired(shell, listing(NEW), config=config)
    assert found == NEW, done.err


def test_three_fields_prove_an_each_though_more_are_gone(shell):
    extras = {name: [f"css:.{name}", "first"] for name in ("place", "season", "boat", "grade")}
    config = {"each": CONFIG["each"], "imports": CONFIG["imports"] | extras}
    earlier = [post | {name: f"{name} #{n}/{n}" for name in extras} for n, post in enumerate(SAME)]
    page = shell.write("new.html", listing(NEW, author="", tags=""))
    done = shell.command(
        "repair", shell.write("blog.json", config), page, "--from", shell.write("old.json", earlier)
    )
    assert (done.status, done.data["each"], done.err.count("can't repair")) == (3, "css:li.post", 6), done.err
