"""The prover: exact algebra at symbolic sizes.

    term --lowering--> one entry, in SymPy --normalise--> polynomial in atoms --prover--> zero?

SymPy differentiates the entry. Each kind of atom has a file, headed by the identities it applies.
"""
