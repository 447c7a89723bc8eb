import mpmath
import numpy as np
import pytest
import sympy

from derivations.engine import Eq, diff, scalar
from derivations.engine.algebra.prover import prove
from derivations.engine.losses import bands, links
from derivations.engine.losses import functions as safe
from derivations.engine.losses.writing import named, written
from numerics.codegen import Formula, to_function

t = sympy.Symbol("t", real=True)


def mills(x):
    return mpmath.npdf(x) / mpmath.ncdf(x)


def ratio(x):
    return mpmath.exp(x) / mpmath.expm1(mpmath.exp(min(x, 50)))


def log_gumbel(x):
    s = mpmath.exp(min(x, 50))
    return mpmath.log(-mpmath.expm1(-s)) if x < 0 else mpmath.log1p(-mpmath.exp(-s))


def gumbel_bend(x):
    return mpmath.exp(x) / 2 if x < -200 else ratio(x) * (mpmath.exp(x) + ratio(x) - 1)


def softplus(x):
    return mpmath.log1p(mpmath.exp(x))


def softplus_bend(x):
    share = mpmath.sigmoid(x) / softplus(x)
    return mpmath.exp(x) / 2 if x < -200 else share * (share - mpmath.sigmoid(-x))


REFERENCES = {
    links.log_softplus: lambda x: mpmath.log(softplus(x)),
    links.softplus_ratio: lambda x: mpmath.sigmoid(x) / softplus(x),
    links.softplus_bend: softplus_bend,
    safe.softplus: softplus,
    safe.expit: mpmath.sigmoid,
    safe.logcosh: lambda x: mpmath.log(mpmath.cosh(x)),
    links.ndtr: mpmath.ncdf,
    links.log_ndtr: lambda x: (
        mpmath.log(mpmath.ncdf(x)) if x < 0 else mpmath.log1p(-mpmath.ncdf(-x))
    ),
    links.mills: mills,
    links.ndtr_bend: lambda x: mills(x) * (x + mills(x)),
    links.log_gumbel: log_gumbel,
    links.gumbel_ratio: ratio,
    links.gumbel_bend: gumbel_bend,
}
# Both sides of each point where a recipe changes formula are among these.
SIZES = [1e-12, 1e-3, 0.99, 1.01, 3.4, 3.5, 3.9, 4.1, 6, 14.9, 15.1, 30, 39, 41, 300, 800, 1e5, 1e8]


@pytest.mark.parametrize("function", REFERENCES)
def test_it_matches_a_hundred_digits_at_any_distance(function):
    points = np.array(SIZES + [-size for size in SIZES])
    with mpmath.workdps(130):
        expected = [float(REFERENCES[function](mpmath.mpf(point))) for point in points]
    results = to_function("f", Formula({"t": t}, function(t)))(points)
    np.testing.assert_allclose(results, expected, rtol=5e-13, atol=1e-300)


@pytest.mark.parametrize("function", [f for f in safe.Safe.__subclasses__() if f is not bands.Band])
def test_its_derivative_is_proved(function):
    point = scalar("t")
    assert prove(Eq(diff(named(function)(point), point), written(function(t).diff(t))))


h = sympy.Symbol("h", real=True)


@pytest.mark.parametrize("width", [1e-6, 3.3e-3, 3.4e-3, 0.5, 7, 60])
def test_a_band_matches_a_hundred_digits_at_any_distance(width):
    functions = bands.log_band, bands.band_ratio, bands.band_edges, bands.band_bend
    computed = to_function("f", Formula({"t": t, "h": h}, tuple(f(t, h) for f in functions)))
    for point in [0, 1e-9, 0.7, 9, 40, 800, 1e5]:
        with mpmath.workdps(130):
            a, b = mpmath.mpf(width) - point, -mpmath.mpf(width) - point
            P = mpmath.ncdf(a) - mpmath.ncdf(b)
            upper, lower = mpmath.npdf(a) / P, mpmath.npdf(b) / P
            value = mpmath.log1p(-mpmath.ncdf(-a) - mpmath.ncdf(b)) if a > 0 else mpmath.log(P)
            bend = (upper - lower) ** 2 + a * upper - b * lower
            expected = np.array([value, upper - lower, upper + lower, bend], float)
        for side in (-1, 1):
            results = computed(side * point, width) * np.array([1, -side, 1, 1])
            np.testing.assert_allclose(results[:3], expected[:3], rtol=1e-11, atol=1e-300)
            np.testing.assert_allclose(results[3], expected[3], rtol=1e-8, atol=1e-300)


@pytest.mark.parametrize("function", [bands.log_band, bands.band_ratio, bands.band_edges])
@pytest.mark.parametrize("by", [t, h])
def test_a_bands_derivatives_are_proved(function, by):
    call = named(function)(scalar("t"), scalar("h"))
    assert prove(Eq(diff(call, scalar(by.name)), written(function(t, h).diff(by))))
