"""Fits the weights of the `article` filter: util/run python -m util.fit_articles FOLDER

FOLDER is as for util/score_articles.py. This writes weights.py from all its pages. NumPy and SciPy must be
installed.
"""

import re
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from string import ascii_letters
from types import SimpleNamespace

import numpy
from scipy import optimize, sparse, special

from scrapeflow.markup.article import weights as weights_module
from scrapeflow.markup.article.content import layout_of
from scrapeflow.markup.article.metadata import headline_in
from scrapeflow.markup.article.model import PageModel
from scrapeflow.markup.parse import body_of, hide_templates, parse_html

PENALTY = 0.25
F1_WEIGHT = 2
"""Of the expected F1 in the loss, beside the cross-entropy."""
PAGE_WEIGHTS = {"news": 2, "wcxb": 1}
SCRAMBLED_WEIGHT = 0.5
"""Each page is seen again with meaningless classes and ids, so that the model can do without their names."""
EXTRA_WORDS = 1
"""Added to each paragraph's weight: a heading matters to a reader more than its few words do to the score."""
NAMES = list(weights_module.WEIGHTS)
UNIT_WEIGHTS = SimpleNamespace(**dict(zip(NAMES, numpy.eye(len(NAMES), dtype="float32"), strict=True)))
HEADER = '''"""What each feature adds to the log-odds of a box.

util/fit_articles.py writes this. To try a new feature, add it to `PageModel.log_odds` and a row here.
"""

'''


def scrambled(html):
    """The page with classes and ids that mean nothing. Those that were equal stay equal."""
    table = bytes.maketrans(ascii_letters.encode(), ascii_letters[::-1].swapcase().encode())
    pattern = rb"""(\s(?:class|id)=)("[^"]*"|'[^']*'|[\w-]+)"""
    return re.sub(pattern, lambda found: found[1] + found[2].translate(table), html)


def words_in(text):
    return tuple(re.findall(r"\w+", text.lower()))


def triples(words):
    return list(zip(words, words[1:], words[2:], strict=False))


def shares_in_text(paragraphs, text):
    """For each paragraph's words, the share that the text has. Repeats divide it between them."""
    on_page = triples([word for words in paragraphs for word in words])
    wanted, found = Counter(triples(words_in(text))), Counter(on_page)
    by_triple = [0, 0, *(min(1, wanted[triple] / found[triple]) for triple in on_page), 0, 0]
    by_word = map(max, triples(by_triple))
    lines, copies = Counter(map(words_in, text.splitlines())), Counter(paragraphs)
    for words in paragraphs:
        share = sum(next(by_word, 0) for _ in words) / max(len(words), 1)
        yield max(share, min(1, lines[words] / copies[words])) if words else 0


class Sample:
    """One page, with a row of features for each box and a label for each paragraph."""

    def __init__(self, path, is_scrambled):
        self.path, self.is_scrambled = path, is_scrambled
        self.text = path.with_suffix(".txt").read_text(encoding="utf-8")
        page = parse_html(scrambled(path.read_bytes()) if is_scrambled else path.read_bytes())
        hide_templates(page)
        self.layout = layout_of(body_of(page), headline_in(page, is_page=True))
        self.weight = PAGE_WEIGHTS[path.parent.name] * (SCRAMBLED_WEIGHT if is_scrambled else 1)
        self.is_usable = bool(self.layout.paragraphs and self.text.strip())
        if self.is_usable:
            self._measure()

    def _measure(self):
        paragraphs, model = self.layout.paragraphs, PageModel(self.layout)
        boxes = {
            box: row
            for parent in self.layout.boxes
            for box, row in zip(parent.children, model.log_odds(parent, UNIT_WEIGHTS), strict=True)
            if row is not None
        }
        self.rows = numpy.array(list(boxes.values()))
        pairs = [(place, row) for row, box in enumerate(boxes) for place in range(box.start, box.end)]
        shape = len(paragraphs), len(boxes)
        self.lies_in = sparse.csr_matrix((numpy.ones(len(pairs), "float32"), numpy.transpose(pairs)), shape)
        words = [words_in(paragraph.text) for paragraph in paragraphs]
        # The filter drops repeats of long paragraphs, so it may choose every copy.
        counts = Counter(words)
        copies = numpy.array([counts[own] if len(own) > 8 else 1 for own in words])
        self.labels = numpy.minimum(1, copies * list(shares_in_text(words, self.text)))
        self.sizes = (numpy.array(list(map(len, words))) + EXTRA_WORDS) / copies


def fit(samples):
    samples = [sample for sample in samples if sample.is_usable]
    rows = numpy.vstack([sample.rows for sample in samples])
    lies_in = sparse.block_diag([sample.lies_in for sample in samples], "csr")
    labels = numpy.concatenate([sample.labels for sample in samples])
    sizes = numpy.concatenate([sample.sizes for sample in samples])
    page = numpy.repeat(range(len(samples)), [len(sample.labels) for sample in samples])
    page_weights = numpy.array([sample.weight for sample in samples])
    wanted = numpy.maximum(numpy.bincount(page, sizes * labels), 1)
    # Each page counts alike, but one whose content is a sliver of it must not drown the others.
    importance = sizes * (page_weights / numpy.maximum(wanted, numpy.bincount(page, sizes) / 3))[page]

    def loss_and_gradient(weights):
        gates = special.expit(rows @ weights.astype("float32"))
        logs = (lies_in @ numpy.log(gates + 1e-20)).astype(float) - 1e-4
        chances = numpy.exp(logs)
        entropy = -importance @ (labels * logs + (1 - labels) * numpy.log1p(-chances))
        by_logs = -importance * (labels - (1 - labels) * chances / (1 - chances))
        total = numpy.bincount(page, chances * sizes) + wanted
        f1 = 2 * numpy.bincount(page, chances * sizes * labels) / total
        by_logs -= F1_WEIGHT * chances * sizes * (page_weights / total)[page] * (2 * labels - f1[page])
        gradient = ((lies_in.T @ by_logs.astype("float32")) * (1 - gates)) @ rows
        loss = entropy - F1_WEIGHT * page_weights @ f1
        return loss + penalties @ weights**2, gradient + 2 * penalties * weights

    is_constant = numpy.array(NAMES) == "constant"
    penalties = PENALTY * ~is_constant
    best = optimize.minimize(loss_and_gradient, 2.0 * is_constant, jac=True, method="L-BFGS-B", tol=1e-6).x
    return dict(zip(NAMES, best.round(2).tolist(), strict=True))


def samples_in(folder):
    pages = [page for name in PAGE_WEIGHTS for page in sorted((folder / name).glob("*.html"))]
    return [Sample(page, is_scrambled) for page in pages for is_scrambled in (False, True)]


def main():
    parser = ArgumentParser(description=__doc__.partition(":")[0])
    parser.add_argument("folder", type=Path)
    weights = fit(samples_in(parser.parse_args().folder))
    table = "".join(f'    "{name}": {weight},\n' for name, weight in weights.items())
    Path(weights_module.__file__).write_text(f"{HEADER}WEIGHTS = {{\n{table}}}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
