"""The numeric half of Chalkproof: solvers whose formulas come from `derivations`."""
