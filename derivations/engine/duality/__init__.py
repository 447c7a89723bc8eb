"""From a primal problem to its Lagrangian, its KKT conditions and its dual.

    primal --minimisation--> dual function --reduction--> dual problem --box--> a solver's input

Each stage computes formulas. `entries` then writes them up as steps, which are proved like any.
"""
