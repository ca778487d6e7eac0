PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACw="
CASES = {
    '<img src="a.jpg">': "a.jpg",
    '<img src="s.jpg" srcset="m.jpg 640w,l.jpg 1280w , s.jpg 90w">': "l.jpg",
    '<img src="s.jpg" width="2000" srcset="m.jpg 640w, l.jpg 1280w">': "l.jpg",
    '<img src="a.jpg" srcset="b.jpg 1.5x, c.jpg 2x">': "c.jpg",
    '<img srcset="a.jpg, w_9,h_9/b.jpg 2x">': "w_9,h_9/b.jpg",
    f'<img src="{PIXEL}" data-src="a.jpg">': "a.jpg",
    '<img src="grau.gif" srcset="grau.gif 900w" data-lazy-src="a.jpg">': "a.jpg",
    '<img src="grau.gif" data-src="a.jpg" data-srcset="a.jpg 1x, b.jpg 2x">': "b.jpg",
    '<img src="grau.gif" data-src="a.jpg" srcset="a.jpg 300w, b.jpg 900w">': "b.jpg",
    f'<img src="a.jpg" srcset="{PIXEL}" data-src="">': "a.jpg",
    f'<img src="a.jpg" srcset="{PIXEL} 1w">': "a.jpg",
    '<picture><source srcset="l.webp 90w"><source srcset="m.avif 50w"><img src="a.jpg"></picture>': "l.webp",
    '<picture><source srcset="a.webp"><img src="a.jpg"></picture>': "a.jpg",
    '<picture><source data-srcset="a.webp"><img src="grau.gif"></picture>': "a.webp",
    f'<a><img src="{PIXEL}"><noscript><img src="a.jpg"></noscript></a>': "a.jpg",
    '<a><img src="grau.gif"><noscript><img src="a.jpg"></noscript></a>': "a.jpg",
    f'<img src="{PIXEL}">': None,
    '<img src="zähler.gif" width="1" height="1">': None,
    '<img src="a_9x.jpg" data-src="a_{width}x.jpg" data-widths="[180, 1080, 360]">': "a_1080x.jpg",
    '<img src="grau.gif" data-src="a_{width}x.jpg">': None,
    '<img src="{{ item.picture }}">': None,
    '<img src="a?id={12-AB}">': "a?id={12-AB}",
    '<picture><source media="(min-width: 600px)" srcset="m.jpg 2x">'
    '<source media="(width >= 1200px)" srcset="l.jpg"><img src="s.jpg" width="300"></picture>': "l.jpg",
    '<picture><source media="(max-width: 600px)" srcset="s.jpg 2x"><img src="l.jpg"></picture>': "l.jpg",
    '<picture><source media="(min-width: 9px)" srcset="s.jpg 9w"><img srcset="l.jpg 90w"></picture>': "l.jpg",
    "<img>": None,
}


def run(shell, html, **reader):
    config = {
        "reader": {"type": "html", **reader},
        "each": "css:li",
        "imports": {"v": ["*", "one", "image_url"]},
    }
    return shell.run(config, shell.write("in.html", html))


def test_the_largest_real_picture(shell):
    records = run(shell, "".join(f"<li>{case}</li>" for case in CASES), base_url="https://x.example/").data
    found = {case: record["v"] for case, record in zip(CASES, records, strict=True)}
    assert found == {case: name and f"https://x.example/{name}" for case, name in CASES.items()}


def test_refusals(shell):
    assert "base_url" in run(shell, '<li><img src="a.jpg">').err
    assert "has 2 pictures" in run(shell, '<li><p><img src="a.jpg"><img src="b.jpg">').err
