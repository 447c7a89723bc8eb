"""Claims that look like laws. Each family returns a claim, or a claim and its assumptions.

Whether an instance is true depends on its indices, signs and domains. The false ones are kept.
"""

from derivations.engine import (
    Eq,
    Largest,
    Ne,
    Product,
    Sum,
    as_term,
    cases,
    det,
    diag,
    diff,
    exp,
    half,
    identity,
    indicator,
    inverse,
    log,
    maximum,
    minimum,
    norm,
    sqrt,
    substitute,
    trace,
)
from derivations.engine.notation import terms as t
from tests.campaign.derivatives import derived
from tests.campaign.drawing import A, Q, a, bit, flag, h, i, k, later, m, n, x, y
from tests.campaign.duals import dual_bounds
from tests.campaign.inequalities import classics, for_all_values, inverses, rearrangements, tangents
from tests.campaign.probability import (
    averages,
    closed_forms,
    means,
    members,
    moments,
    under_the_sign,
)
from tests.derivations.engine.mutants import slipped


def in_context(draw, left, right):
    change = draw.context()
    return Eq(change(as_term(left)), change(as_term(right)))


def _scalar_law(draw):
    u, v = draw.scalar(2), draw.scalar()
    swapped = substitute(u, {i: k, k: i})
    return draw.choice(
        [
            (Sum(u * v, i), u * Sum(v, i)),
            (Sum(u + v, i), Sum(u, i) + n * v),
            (Sum(u * v, i, k), Sum(swapped * v, k, i)),
            (Sum(u, i) * Sum(v, k), Sum(u * v, i, k)),
            (Sum(identity(n)[i, k] * u, k), substitute(u, {k: i})),
            (Sum(u, k, where=Ne(k, i)), Sum(u, k) - v),
            (diff(u * v, x[i]), diff(u, x[i]) * v + u * diff(v, x[i])),
            (diff(Sum(u, i), x[i]), diff(u, x[i])),
            (diff(exp(u) * v, a), exp(u) * v * diff(u, a)),
            (sqrt(u**2 * v**2), abs(u) * v),
            ((u**2) ** half, u),
            (log(u**2 * exp(v)), 2 * log(abs(u)) - v),
            (u**2 * v, v),
            (maximum(u, v), u),
            (maximum(u, 0) * v, maximum(u * v, 0)),
            (Largest(u * v, i), v * Largest(u, i)),
            (Product(u * v, i), v * Product(u, i)),
            (Sum(v**i, i) * (v - 1), v ** (n + 1) - 1),
            (u, v),
        ]
    )


def _matrix_law(draw):
    M, N, u, T = draw.matrix(), draw.matrix(0), draw.vector(), draw.small_matrix()
    return draw.choice(
        [
            (M @ N, N @ M),
            (M.T, M),
            ((M @ N).T, M.T @ N.T),
            (inverse(M @ N), inverse(M) @ inverse(N)),
            (inverse(M) @ N @ M, N),
            (inverse(M + N), inverse(M) + inverse(N)),
            (inverse(T), T.T / det(T)),
            (det(a * M), a * det(M)),
            (det(M * N), det(M) * det(N)),
            (det(diag(u)), exp(Sum(log(abs(u[i])), i))),
            (trace(M @ N), trace(M.T @ N)),
            (diff(x.T @ M @ x, x), 2 * M @ x),
            (diff(log(det(M)), A), inverse(M)),
            (diff(trace(M @ N), A), N),
            (norm(M @ u), norm(M.T @ u)),
        ]
    )


def laws(draw):
    return in_context(draw, *draw.choice([_scalar_law, _scalar_law, _matrix_law])(draw))


def slips(draw):
    """An identity with one sign, factor, index or transpose changed."""
    u = draw.choice([draw.scalar(2), draw.scalar(2), draw.vector(2), draw.matrix(2)])
    return Eq(u, draw.choice([changed for _, changed in slipped(u)] or [-u]))


def _cancellation(draw, u):
    """A quotient, and what it cancels to wherever u is not zero."""
    v = draw.scalar(0)
    return draw.choice(
        [
            (u / u, 1),
            (u * v * (1 / u), v),
            ((u**2 + u * v) * (1 / u), u + v),
            ((u**2 + u) * (1 / abs(u)) * u * (1 / abs(u)), u + 1),
            (u / (u + u**2), 1 / (1 + u)),
            (abs(u) / sqrt(u**2), 1),
            (exp(log(u**2)) / u, u),
            (u * diff(log(u**2), a), 2 * diff(u, a)),
        ]
    )


def guarded_zeros(draw):
    """A denominator cancels under a guard, inside it or against a factor outside."""
    u, v = draw.scalar(), draw.scalar(0)
    guard = draw.nonzero(u) if draw.random() < 0.8 else draw.condition()
    quotient, result = _cancellation(draw, u)
    shifted = u + indicator(Eq(u, 0))
    return in_context(
        draw,
        *draw.choice(
            [
                (cases((quotient, guard), otherwise=0), result),
                (cases((quotient, guard), otherwise=0), result),
                (cases((v / u, guard), otherwise=0) * u, v),
                (Sum(quotient, i, where=guard), Sum(result, i)),
                (Sum(v / u, k, where=guard) * u, Sum(v, k)),
                (u / shifted, 1),
                (cases((u ** (m - 1), guard), otherwise=0) * u, u**m),
                (u * v * (1 / shifted), v),
                (u / maximum(u, indicator(u <= 0)), 1),
            ]
        ),
    )


def empty_ranges(draw):
    """What holds only if a sum has a term."""
    u, v = exp(draw.scalar()), draw.scalar()
    index, where = draw.choice([(h, None), (later, None), (k, Ne(k, i)), (i, draw.condition())])

    def total(term):
        return Sum(substitute(as_term(term), {k: index}), index, where=where)

    M = diag(x) + draw.matrix(0)
    return draw.choice(
        [
            total(u) > 0,
            total(u) + v**2 > v**2,
            Ne(total(u), 0),
            total(1) >= 1,
            Eq(indicator(total(u) > 0) + v, 1 + v),
            in_context(draw, total(u / total(u)), 1),
            in_context(draw, total(v / total(1)), v),
            in_context(
                draw, Product(draw.choice([exp, sqrt])(v / total(1)), index, where=where), exp(v)
            ),
            in_context(draw, total(inverse(total(M)) @ M)[k, k], 1),
            total(sqrt(x[i]) * sqrt(x[k]) * u) + x[i] * substitute(u, {k: i}) >= 0,
        ]
    )


def spikes(draw):
    """An identity, but for a term that is zero almost everywhere."""
    u, v = draw.scalar(), draw.scalar()
    extra = draw.spike() * draw.scalar(0)
    guarded = cases((v / u, draw.nonzero(u)), otherwise=0)
    left, right = draw.choice(
        [
            (u, u),
            (guarded, guarded),
            (guarded * (u + 1), guarded * u + guarded),
            (1 / (1 + u**2) + u**2 / (1 + u**2), 1),
            (indicator(u > v) + indicator(v >= u), 1),
        ]
    )
    return in_context(draw, left + extra, right)


def singular_slopes(draw):
    """A derivative at a point where the usual rule for it divides by zero."""
    M = draw.choice([A, A.T, A + draw.matrix(0), A @ draw.matrix(0), A * draw.matrix(0)])
    u = draw.choice([x[k], x[k] * draw.scalar(0), x[k] + draw.scalar(0)])
    whole, slope = draw.choice(
        [
            (det(M), diff(det(M), A[i, k])),
            (det(M), diff(det(M) * draw.scalar(0), A)),
            (Product(u, k), diff(Product(u, k), x[i])),
            (u, diff(u**m, x[k])),
            (u, diff(cases((0, Eq(u, 0)), otherwise=u), x[k])),
        ]
    )
    if draw.random() < 0.5:
        return Eq(slope * draw.scalar(0), 0), [Eq(whole, 0)]
    return in_context(draw, indicator(Eq(whole, 0)) * slope, 0)


def signs(draw):
    """A sign that is strict, or visible, only at general points."""
    u, v, M, p = draw.scalar(2), draw.scalar(), draw.matrix(), draw.vector()
    term = draw.choice(
        [
            *(u, u * v, u + v**2, u**2, abs(u) * exp(v), Sum(u**2, i), Product(u**2, i)),
            *(det(M), det(M) + v**2, trace(M), M[i, k], p.T @ M @ p, p.T @ inverse(M) @ p),
            *(p.T @ Q @ p, norm(p), norm(M @ p), minimum(u**2, exp(v)), maximum(u, v) - v),
            *(u + v - 2 * sqrt(u * v), u**2 + v - 2 * sqrt(u**2 * v)),
        ]
    )
    return t.Relation(draw.choice(">>≥≠"), term, as_term(0))


def assumed(draw):
    """A conclusion that divides an assumption by what may be zero, or stretches it too far."""
    u, v, w = draw.scalar(), draw.scalar(0), draw.scalar(0)
    M, p = draw.matrix(0), draw.vector(0)
    gate = draw.choice([bit, flag[i], (1 + y[i]) / 2])
    claim, fact = draw.choice(
        [
            (in_context(draw, v, 0), Eq(u * v, 0)),
            (in_context(draw, v, w), Eq(u * v, u * w)),
            (in_context(draw, u, v), Eq(u**2, v**2)),
            (in_context(draw, u, 0), Eq(Sum(u, i), 0)),
            (in_context(draw, Sum(u * v, i), 0), Eq(Sum(u, i), 0)),
            (in_context(draw, cases((u / v, Eq(gate, 1)), otherwise=0), 1), Eq(gate * u, v)),
            (in_context(draw, cases((1 / v, Eq(gate, 1)), otherwise=0), u), Eq(gate, u * v)),
            (in_context(draw, Sum(u / v, i, where=Eq(flag[i], 1)), 1), Eq(Sum(flag[i] * u, i), v)),
            (Eq(p, 0), Eq(M @ p, 0)),
            (u > v, u >= v),
            (u * w > v * w, u > v),
            (u**2 >= v**2, u >= v),
            (v >= 0, u * v >= 0),
            (u >= 0, Sum(u, i) >= 0),
            (Sum(u, h) > 0, u > 0),
        ]
    )
    return claim, [fact]


FAMILIES = [laws, slips, guarded_zeros, empty_ranges, spikes, singular_slopes, signs, assumed]
FAMILIES += [derived]
FAMILIES += [means, moments, closed_forms, under_the_sign, averages, members]
FAMILIES += [classics, tangents, for_all_values, inverses, rearrangements]
FAMILIES += [dual_bounds]
