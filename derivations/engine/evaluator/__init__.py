"""The second opinion: a claim's two sides as numbers, at small sizes and 50 digits or more.

It reads the claim as it was written, and shares no algebra with the prover.
"""
