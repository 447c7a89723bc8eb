import functools

import mpmath
import numpy as np
import pytest
import sympy
from sympy import Abs, Max, Piecewise, Rational, exp, log
from sympy.codegen.cfunctions import expm1, log1p
from sympy.codegen.numpy_nodes import logaddexp

from derivations.engine import Verdict
from derivations.engine.losses import Break, Loss, stability, stable
from numerics.codegen import Formula, to_function
from tests.derivations.engine.losses.catalogue import LOSSES, margin, r, y, z

SCORES = (0.3, -1.7, 20, -20, 40, -40, 800, -800)
# These cancel to more digits than is quick. Their parts are tested to any distance on their own.
DOUBLY_STEEP = ("probit", "Tobit", "cloglog", "truncated", "interval")


@functools.cache
def analysed(name):
    return Loss(sympy.Lambda((y, z), LOSSES[name][0]))


def computed(loss, *expressions):
    return to_function("f", Formula({"y": loss.y, "z": loss.z}, expressions))


@pytest.mark.parametrize("name", LOSSES)
def test_value_slope_and_curvature_are_accurate_in_both_tails(name):
    loss = analysed(name)
    safe = computed(loss, loss.safe_value, loss.safe_slope, loss.safe_curvature)
    exact = sympy.lambdify(
        (loss.y, loss.z), (loss.value, loss.slope, loss.curvature), "mpmath", docstring_limit=0
    )
    for target in LOSSES[name][1]:
        assert not np.isnan(safe(target, np.array([-1e30, -1e5, -800, 800, 1e5, 1e30]))).any()
        for score in (0.3, -1.7, 5, -5) if name.startswith(DOUBLY_STEEP) else SCORES:
            # The formula as stated loses a digit for each 2.3 that z moves, or faster if scaled.
            with mpmath.workdps(min(100 + 3 * int(abs(score)), 760)):
                expected = [float(part) for part in exact(mpmath.mpf(target), mpmath.mpf(score))]
            np.testing.assert_allclose(safe(target, score), expected, rtol=1e-12, atol=1e-300)


@pytest.mark.parametrize("name", [name for name in LOSSES if name.startswith(DOUBLY_STEEP)])
def test_no_probability_underflows_to_an_infinite_loss(name):
    loss = analysed(name)
    # Where the loss grows exponentially, it is too large for float64 at 800.
    scores = [-40, 40] + [-800] * (not name.endswith(("Gumbel", "Weibull")))
    scores = np.array(scores + [800] * name.startswith(("probit", "Tobit", "interval")))
    for target in LOSSES[name][1]:
        assert np.isfinite(computed(loss, loss.safe_value, loss.safe_slope)(target, scores)).all()


@pytest.mark.parametrize(
    ("name", "convex", "unproved"),
    [
        ("logistic", [-3, 0, 1], []),
        ("probit", [-1, 1], []),
        ("Huber", [-2, 0, 5], []),
        ("interval, normal", [-2, 0, 5], []),
        ("cubic", [-2, 0, 5], []),
        ("hinge", [-1, 1], []),
        ("gamma", [0, 2], [-1]),
        ("cloglog", [0, 0.5, 1], [-1, 2]),
        ("Cauchy", [], [0, 1]),
        ("Tukey", [], [0, 1]),
        ("capped", [], [0, 1]),
        ("zero-one", [], [-1, 1]),
        ("focal", [], [-1, 1]),
    ],
)
def test_convexity_is_claimed_only_where_it_holds(name, convex, unproved):
    loss = analysed(name)
    claimed = [target for target in convex + unproved if loss.convex_when.subs(loss.y, target)]
    assert claimed == convex


@pytest.mark.parametrize("name", ["Huber", "squared hinge", "modified Huber", "expectile, by sign"])
def test_smooth_joins_are_proved(name):
    assert {point.is_smooth for point in analysed(name).breaks} == {True}


def test_the_rounding_of_a_threshold_is_no_jump():
    delta = 1.345 * np.sqrt(3)
    huber = Piecewise((r**2 / 2, Abs(r) <= delta), (delta * (Abs(r) - delta / 2), True))
    assert [point.is_smooth for point in Loss(sympy.Lambda((y, z), huber)).breaks] == [True] * 2


def test_kinks_and_jumps_are_located_and_measured():
    assert analysed("quantile").breaks == (Break(Loss.y, 0, 1),)
    assert analysed("absolute").breaks == (Break(Loss.y, 0, 2),)
    (kink,) = analysed("hinge").breaks
    assert [kink.slope_jump.subs(Loss.y, label) for label in (-2, 1)] == [2, 1]
    assert kink.at == 1 / Loss.y

    def breaks(expression):
        return Loss(sympy.Lambda((y, z), expression)).breaks

    assert breaks(Piecewise((r**2, r < 1), (2 * r, True))) == (Break(Loss.y - 1, -1, 0),)
    assert breaks(Piecewise((0, sympy.Eq(y, z)), (1, True)))[0].value_jump == -1
    assert breaks(sympy.sqrt(Abs(r)))[0].slope_jump == sympy.oo
    assert [point.is_smooth for point in breaks(Max(2, sympy.cosh(z)))] == [False, False]
    assert breaks(Abs(y - exp(z)))[0].at == log(Loss.y)


@pytest.mark.parametrize("name", ["cloglog", "Huber", "interval, normal", "ordinal"])
def test_every_step_of_the_derivation_is_proved(name):
    chapter = analysed(name).derivation
    assert {"gradient", "hessian", "convexity"} <= set(chapter.entries)
    assert {report.outcome.verdict for report in chapter.verify()} <= {
        Verdict.PROVED,
        Verdict.CITED,
    }


def test_a_loss_with_gaps_is_undefined_there():
    loss = Loss(sympy.Lambda((y, z), Piecewise((exp(-z), sympy.Eq(y, 1)), (z**2, y < 0))))
    np.testing.assert_array_equal(computed(loss, loss.safe_slope)([1, -1, 0], 0), [[-1, 0, np.nan]])
    assert "convexity" in loss.derivation.entries


def test_a_wrong_rewrite_is_not_used(monkeypatch):
    naive = log(1 + exp(z))
    assert stable(naive) != naive
    monkeypatch.setattr(stability, "rewritten", lambda formula, _: formula + Rational(1, 10**30))
    assert stable(naive) == naive


def test_sympys_own_safe_functions_are_understood():
    for spelling in (log1p(exp(-margin)), logaddexp(0, -margin), log(2 + expm1(-margin))):
        assert Loss(sympy.Lambda((y, z), spelling)).safe_slope == analysed("logistic").safe_slope


def test_floats_become_the_fractions_that_were_meant():
    loss = Loss(sympy.Lambda((y, z), (0.1 + 0.2) * y + z / 3.0))
    assert loss.value == Rational(3, 10) * loss.y + loss.z / 3


@pytest.mark.parametrize(
    ("loss", "message"),
    [
        ("(y - z)**2", "not a str"),
        (lambda y, z: y - z, "not a function"),
        (sympy.Lambda(z, z**2), "two arguments"),
        (sympy.Lambda((y, z), r * sympy.Symbol("delta")), "stray symbol: delta"),
        (sympy.Lambda((y, z), y - sympy.Symbol("z", real=True)), "other assumptions"),
        (sympy.Lambda((y, z), sympy.Function("f")(r)), "undefined function"),
        (sympy.Lambda((y, z), y > z), "one number"),
        (sympy.Lambda((y, z), sympy.I * r), "real"),
        (sympy.Lambda((y, z), y**2), "does not depend"),
        (sympy.Lambda((y, z), sympy.floor(r)), "jumps"),
        (sympy.Lambda((y, z), Max(sympy.sin(margin), 0)), "Cannot find"),
        (sympy.Lambda((y, z), Max(z**3, y)), "Cannot find"),
        (sympy.Lambda((y, z), Max(exp(z), y + z)), "Cannot find"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_loss_is_refused_with_its_cause(loss, message):
    with pytest.raises((TypeError, ValueError), match=message):
        _ = Loss(loss).breaks
