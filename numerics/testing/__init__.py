"""Test hand-written code against the maths that it should compute."""

from numerics.testing.matching import assert_matches

__all__ = ["assert_matches"]
