"""`chalkproof check`: find the formulas in a document, read them, and judge their claims.

Each stage takes and returns plain data, and imports only those above it.

sources    files to formulas, each with its place and the prose round it
trees      a formula to statements, whose sides are trees; what is not understood is opaque
scope      the role of each statement, and what the text has given where it stands
readings   the fair ways to read a step, each as terms with shapes
evidence   floats, small edits and the prover give each step its verdict
reports    findings as text, JSON, annotations or SARIF
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from derivations.documents.formulas import ReadError, read

__all__ = ["ReadError", "read"]


def __getattr__(name: str) -> Any:
    # Reading needs SymPy, which `chalkproof check` must be able to start without.
    if name in __all__:
        from derivations.documents import formulas

        return getattr(formulas, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
