"""The two ways in which input can be beyond the checker."""


class FileError(Exception):
    """A whole file cannot be read."""


class UnreadableError(Exception):
    """A formula cannot be read whole. `remedy` is the text of a comment that would settle it."""

    def __init__(self, reason: str, remedy: str = "skip") -> None:
        super().__init__(reason)
        self.remedy = remedy
