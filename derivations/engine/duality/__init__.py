"""From a primal problem to its Lagrangian, its KKT conditions and its dual."""
