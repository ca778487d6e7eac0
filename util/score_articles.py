"""Scores the text of the `article` filter: util/run python -m util.score_articles FOLDER

FOLDER has news/ and wcxb/, each with NUMBER.html pages and their main texts in NUMBER.txt. News is scored by
the precision and recall of four-word shingles, each averaged over pages; WCXB by each page's F1 over
lower-case words, averaged.

The filter's weights were fitted on these pages, so the figure to quote is that of --cross-validate.
"""

import re
import time
import zlib
from argparse import ArgumentParser
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import mean
from types import SimpleNamespace

import scrapeflow
from scrapeflow.markup.article.content import content_of
from scrapeflow.markup.parse import parse_html

FOLDS = 10


def with_scrapeflow(pages, chain=(".", "one", {"article": "text"})):
    reader = {"type": "html", "encoding_errors": "replace"}
    config = {"reader": reader, "imports": {"text": list(chain)}}
    return [record.text or "" for record in scrapeflow.records(config, pages)]


def with_trafilatura(pages, **options):
    import trafilatura

    return [trafilatura.extract(page.read_bytes(), **options) or "" for page in pages]


def shingles(text):
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[at : at + 4]) for at in range(max(len(words) - 3, bool(words))))


def words(text):
    return Counter(re.findall(r"\w+", text.lower()))


def precision_and_recall(found, wanted):
    if not found and not wanted:
        return 1, 1
    shared = (found & wanted).total()
    return shared / max(found.total(), 1), shared / max(wanted.total(), 1)


def f1(precision, recall):
    return 2 * precision * recall / (precision + recall) if precision + recall else 0


def news_score(pairs):
    scores = [precision_and_recall(shingles(found), shingles(wanted)) for found, wanted in pairs]
    return f1(*map(mean, zip(*scores, strict=True)))


def wcxb_score(pairs):
    return mean(f1(*precision_and_recall(words(found), words(wanted))) for found, wanted in pairs)


SCORES = {"news": news_score, "wcxb": wcxb_score}


def site_of(page):
    """The end of the host in the page's own address, or else of the host that it links to most."""
    tree = parse_html(page.read_bytes())
    for selector in ("link[rel=canonical],meta[property='og:url']", "a"):
        links = [element.attr("href") or element.attr("content") or "" for element in tree.select(selector)]
        if hosts := Counter(re.findall(r"//(?:[\w-]+\.)*([\w-]+\.\w+)", " ".join(links))):
            return hosts.most_common(1)[0][0]
    return page.name


def cross_validated(folder):
    """The text of each page, as it is and scrambled, by weights that were fitted without its site."""
    from util.fit_articles import fit, samples_in

    samples = samples_in(folder)
    folds = {page: zlib.crc32(site_of(page).encode()) % FOLDS for page in {s.path for s in samples}}
    weights = [SimpleNamespace(**fit([s for s in samples if folds[s.path] != fold])) for fold in range(FOLDS)]
    return {(s.path, s.is_scrambled): content_of(s.layout, weights[folds[s.path]]).text for s in samples}


def timed(extract, pages):
    extract(pages[:1])  # Imports are not timed.
    start = time.process_time()
    texts = extract(pages)
    return texts, f"{(time.process_time() - start) * 1000 / len(pages):.1f} ms of CPU a page"


def show(label, pages, texts, note=""):
    wanted = [page.with_suffix(".txt").read_text(encoding="utf-8") for page in pages]
    score = SCORES[pages[0].parent.name](list(zip(texts, wanted, strict=True)))
    print(f"  {label:34}F1 {score:.3f}  {note}".rstrip())


def main():
    parser = ArgumentParser(description=__doc__.partition(":")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cross-validate", action="store_true", help="needs NumPy and SciPy")
    parser.add_argument("--trafilatura", action="store_true", help="score it too; it must be installed")
    arguments = parser.parse_args()
    unfitted = cross_validated(arguments.folder) if arguments.cross_validate else {}
    for name in SCORES:
        pages = sorted((arguments.folder / name).glob("*.html"))
        _, parsing = timed(partial(with_scrapeflow, chain=("css:title", "first")), pages)
        print(f"{name}: {len(pages)} pages, read and parsed in {parsing}")
        show("fitted on these pages", pages, *timed(with_scrapeflow, pages))
        if unfitted:
            show("cross-validated", pages, [unfitted[page, False] for page in pages])
            show("the same, with scrambled classes", pages, [unfitted[page, True] for page in pages])
        if arguments.trafilatura:
            show("trafilatura", pages, *timed(with_trafilatura, pages))
            without_comments = partial(with_trafilatura, include_comments=False)
            show("trafilatura, without comments", pages, *timed(without_comments, pages))


if __name__ == "__main__":
    main()
