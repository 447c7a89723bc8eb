"""From a primal problem to its Lagrangian, its KKT conditions, its dual, and the way back.

    problem --relaxation--> a quadratic Lagrangian --minimisation--> the dual function
            --reduction--> the dual problem --standard, box--> a solver's input

Each stage computes formulas. `entries` then writes them up as steps, which are proved like any.
`way_back` goes further: it keeps a formula only if the steps that lead to it are proved.
"""
