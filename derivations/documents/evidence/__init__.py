"""Stage 5: floats screen each reading, and the prover sees only what will be reported."""
