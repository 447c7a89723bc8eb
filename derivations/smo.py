"""Sequential minimal optimisation.

The dual is solved two multipliers at a time, because that problem has a closed form.
"""

import sympy

_ii, _kk, _ik, _pull, _eta, _above, _below, _g, _d, _a, _t = sympy.symbols(
    "Q_ii Q_kk Q_ik delta eta r_i r_k g d a t", real=True
)
curvature = sympy.Lambda((_ii, _kk, _ik), _ii + _kk - 2 * _ik)
step = sympy.Lambda((_pull, _eta, _above, _below), sympy.Min(_pull / _eta, _above, _below))
gain = sympy.Lambda((_pull, _eta), _pull**2 / (2 * _eta))
multiplier = sympy.Lambda((_above, _below), -(_above + _below) / 2)
gap = sympy.Lambda((_g, _d, _t), -_g * _t - _d * _t**2 / 2)
