"""The two ways in which input can be beyond the checker."""


class FileError(Exception):
    """A whole file cannot be read."""


class UnreadableError(Exception):
    """A formula cannot be read whole. `remedy` is the text of a comment that would settle it."""

    def __init__(self, reason: str, remedy: str = "skip") -> None:
        super().__init__(reason)
        self.remedy = remedy


FAULT = "it met a fault in Chalkproof"


def reason(error: Exception) -> str:
    """Why the error leaves a formula unchecked."""
    if isinstance(error, RecursionError):
        return "it is nested too deeply, counting the definitions that it uses"
    if isinstance(error, UnreadableError):
        return str(error)
    return f"{FAULT} ({type(error).__name__}: {error}); please report it"
