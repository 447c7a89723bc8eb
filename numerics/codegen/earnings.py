"""When a loop has earned its machine code.

Nobody knows how much work is still to come. So a loop does without, until the time that it has
lost that way would have paid for the code. Then it has never spent much more than was needed.
"""

import sys
from collections.abc import Callable

#: Seconds to start Numba, and then to load a loop from the disk or to compile it.
_START, _LOAD, _COMPILE = 0.45, 0.02, 2.0
#: A program that fits a second time is most likely in a search or a cross-validation.
_FITS_TO_EXPECT = 20

_fits = 0


def start_fit() -> None:
    """Say that a fit begins. A loop that a second fit uses earns its machine code much sooner.

    Examples
    --------
    >>> from numerics.codegen import start_fit
    >>> start_fit()
    """
    global _fits
    _fits += 1


class Earnings:
    """The seconds that machine code would have saved one loop, so far."""

    def __init__(self) -> None:
        self.seconds, self.are_enough = 0.0, False
        self._first_fit: int | None = None
        self._is_on_disk: bool | None = None

    def add(self, seconds: float) -> None:
        if self._first_fit is None:
            self._first_fit = _fits
        self.seconds += seconds * (1 if _fits == self._first_fit else _FITS_TO_EXPECT)

    def review(self, is_on_disk: Callable[[], bool]) -> None:
        """Set `are_enough`. The disk is asked once, and only if its answer matters."""
        spare = self.seconds - (0 if "numerics.codegen.compiler" in sys.modules else _START)
        if spare >= _LOAD:
            if self._is_on_disk is None:
                self._is_on_disk = is_on_disk()
            self.are_enough |= self._is_on_disk or spare >= _COMPILE
