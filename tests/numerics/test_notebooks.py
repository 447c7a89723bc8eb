"""What Jupyter shows. A user's names stay text."""

from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from derivations.engine import Eq, Outcome, Verdict, check_claim, define, diff, norm, scalar, vector
from numerics.logistic import LogisticRegression

MARKUP = '<b id="x">a & $b$</b>'


def shown(subject):
    return ElementTree.fromstring(subject._repr_html_())


def cells(subject):
    return [[cell.text or "" for cell in row] for row in shown(subject).iter("tr")]


def as_plain_text(subject):
    written = []
    subject._repr_pretty_(SimpleNamespace(text=written.append), cycle=False)
    return "".join(written)


def test_an_outcome_shows_its_verdict_and_counterexample():
    x = scalar("a<b&c")
    outcome = check_claim(Eq(x, x + 1))
    found = outcome.counterexample
    assert "refuted" in shown(outcome).findtext("p/strong")
    assert cells(outcome) == [
        *map(list, found.values.items()),
        ["left side", found.left],
        ["right side", found.right],
    ]
    assert as_plain_text(outcome) == str(outcome)


def test_the_detail_of_an_outcome_is_text():
    assert "".join(shown(Outcome(Verdict.UNCHECKED, MARKUP)).itertext()).endswith(MARKUP)


def test_inference_shows_the_printed_table():
    generator = np.random.default_rng(0)
    X = pd.DataFrame(generator.normal(size=(40, 2)), columns=["age", MARKUP])
    y, weights = generator.integers(2, size=40), generator.uniform(1, 2, size=40)
    table = LogisticRegression(C=np.inf).fit(X, y, sample_weight=weights).inference()
    rows, lines = cells(table), as_plain_text(table).splitlines()
    assert [row[0] for row in rows] == ["", "intercept", "age", MARKUP]
    assert [row[1:] for row in rows[1:]] == [line.split()[-6:] for line in lines[1:-1]]
    assert "sandwich" in shown(table).findtext("p")


def test_a_derivative_says_what_it_is_taken_by():
    u, w = vector("u", 3), vector("w", 3)
    loss = define("L", norm(u - w))
    assert diff(loss, w)._repr_latex_() == r"$\nabla_{w} L$"
    assert diff(loss, u, u)._repr_latex_() == r"$\nabla^{2}_{u} L$"
