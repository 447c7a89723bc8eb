"""The worked examples give their reference values, and their checks can fail."""

import numpy as np
import pytest
from sklearn import linear_model, svm
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from derivations import book, logistic
from derivations import svm as svm_chapter
from numerics import examples
from numerics.examples.tools import data
from numerics.examples.tools.formulas import against_differences
from numerics.examples.tools.objective import Objective
from numerics.examples.tools.optimality import expansion, optimal, residuals
from numerics.examples.tools.report import above, below, same, small
from numerics.logistic import LogisticRegression
from numerics.svm import SVC


def solved(chapter, name):
    return examples.reports(chapter)[name]()


def column(table, place):
    return [float(row[place]) for row in table.rows]


@pytest.mark.parametrize("chapter", book.CHAPTERS)
def test_every_example_has_checks_and_passes_them(chapter):
    reports = [solve() for solve in examples.reports(chapter).values()]
    assert reports
    for report in reports:
        assert report.checks
        assert [check for check in report.checks if not check.passed] == []
        assert all(len(row) == len(table.header) for table in report.tables for row in table.rows)


def test_newton_reaches_the_circle_in_eleven_iterations():
    (table,) = solved("newton", "circle_and_line").tables
    assert table.rows[1][:3] == ("1", "-13.00000000", "13.00000000")
    assert table.rows[-1][:3] == ("11", "-0.70710678", "0.70710678")


def test_the_breast_cancer_coefficients_are_scikit_learns():
    tumours = load_breast_cancer()
    X = StandardScaler().fit_transform(tumours.data)
    peer = linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-12)
    peer.fit(X, tumours.target)
    expected = dict(zip(tumours.feature_names, peer.coef_[0], strict=True))
    expected["intercept"] = peer.intercept_[0]
    (table,) = solved("logistic", "breast_cancer").tables
    assert column(table, 1) == pytest.approx([expected[name] for name, _ in table.rows], abs=1e-6)


def test_iris_has_the_reference_report_support_vectors_and_intercepts():
    report = solved("svm", "iris")
    per_class, support, pairs = report.tables
    assert "45 test rows is 1.000" in report.summary
    assert per_class.rows == [
        (name, "1.00", "1.00", "1.00", count)
        for name, count in [("setosa", "19"), ("versicolor", "13"), ("virginica", "13")]
    ]
    assert column(support, 1) == [7, 19, 17]
    assert column(pairs, 1) == [0.004, -0.129, -0.008]


def test_the_split_is_standardised_on_its_training_part():
    X, X_test, _, y_test = train_test_split(
        *load_iris(return_X_y=True), test_size=0.3, random_state=42
    )
    _, test = data.iris().split()
    assert pytest.approx(StandardScaler().fit(X).transform(X_test)) == test.X
    assert test.y.tolist() == y_test.tolist()


def test_the_separable_irises_have_libsvms_multipliers():
    X, y = load_iris(return_X_y=True)
    peer = svm.SVC(kernel="linear", C=1e6, tol=1e-10).fit(X[:100], y[:100])
    (table,) = solved("svm", "separable").tables
    assert [int(row[0].split()[0]) - 1 for row in table.rows] == peer.support_.tolist()
    assert column(table, 1) == pytest.approx(np.abs(peer.dual_coef_[0]), abs=1e-4)


@pytest.mark.parametrize(
    ("primal", "fault", "noticed_by"),
    [
        ("soft", lambda alpha, b: (alpha + 1e-3 * (alpha == alpha.min()), b), "stationarity"),
        ("hard", lambda alpha, b: (alpha, b), "primal feasibility"),
        ("soft", lambda alpha, b: (1.1 * alpha, b), "dual feasibility"),
        ("soft", lambda alpha, b: (alpha, b + 0.1), "complementary slackness"),
        ("soft", lambda alpha, b: (0.9 * alpha, b), "duality gap"),
    ],
)
def test_each_residual_notices_a_point_that_is_not_optimal(primal, fault, noticed_by):
    X, y = data.iris().X[50:130], np.repeat([-1.0, 1.0], [50, 30])
    model = SVC(kernel="linear", tol=1e-9).fit(X, y)

    def failed(primal, alpha, b):
        checks = optimal(residuals(getattr(svm_chapter, primal), X=X, y=y, C=1, alpha=alpha, b=b))
        return " ".join(check.label for check in checks if not check.passed)

    fit = y * expansion(model), model.intercept_[0]
    assert not failed("soft", *fit)
    assert noticed_by in failed(primal, *fault(*fit))


def test_finite_differences_notice_a_slightly_wrong_derivative():
    point = np.array([0.3, -1.2])
    right, wrong = (
        against_differences("", factor * np.cos(point), lambda x: np.sin(x).sum(), point)
        for factor in (1, 1.0001)
    )
    assert right.passed and not wrong.passed


def test_a_fit_to_another_objective_is_not_at_the_minimum():
    tumours = data.breast_cancer()
    model = LogisticRegression(C=1.01).fit(tumours.X, tumours.y)
    checks = Objective(logistic.loss, tumours, tumours.signs, C=1).checks(model)
    assert [check.passed for check in checks] == [True, True, False]


@pytest.mark.parametrize("compare", [small, above, below, same])
def test_nan_passes_no_check(compare):
    assert not compare("", np.nan, 1.0).passed


def test_a_residual_of_nan_is_not_hidden_by_a_good_fit():
    (check,) = optimal({"gap": 0.0}, {"gap": np.nan})
    assert not check.passed
