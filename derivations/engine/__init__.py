"""The engine: a notation, a prover for all sizes, and an independent evaluator."""
