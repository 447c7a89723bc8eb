"""The prover's half for inequalities: each becomes `form ≥ 0`, and is reduced until that is plain.

`visible` reads a sign off the formula as it is written. `search` works on its normal form, and each
other file gives it one kind of reduction.
"""
