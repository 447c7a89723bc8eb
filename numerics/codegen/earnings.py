"""When a loop has earned its machine code.

Nobody knows how much work is still to come. So a loop does without, until the time that it has
lost that way would have paid for the code. It then never spends much more than was needed.

Every process pays to start Numba. Compiling is paid for once, so processes save up for it together.
"""

import sys
from collections.abc import Callable

from numerics.codegen import cache

#: Seconds to start Numba, and then to load a loop from the disk.
_START, _LOAD = 0.25, 0.02
#: Seconds to compile any loop, and for each byte of its Python code.
_COMPILE, _COMPILE_A_BYTE = 0.5, 4.5e-4
#: A program that fits a second time is most likely in a search or a cross-validation.
_FITS_TO_EXPECT = 20
#: Less than this is not worth a write to the disk.
_LEAST_DEPOSIT = 0.1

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


def note_compiled(key: str) -> None:
    """Tell later processes, which have yet to start Numba, that this loop is on the disk."""
    cache.write("owed", key, b"0")


class Earnings:
    """The seconds that machine code would have saved one loop in this process."""

    def __init__(self) -> None:
        self.seconds, self.are_enough = 0.0, False
        self._first_fit: int | None = None
        #: What compiling still had to earn when this process first asked, and what it has added.
        self._owed: float | None = None
        self._deposited = 0.0

    def add(self, seconds: float) -> None:
        if self._first_fit is None:
            self._first_fit = _fits
        self.seconds += seconds * (1 if _fits == self._first_fit else _FITS_TO_EXPECT)

    def review(self, ahead: float, describe: Callable[[], tuple[str, int]]) -> None:
        """Set `are_enough`, counting savings that lie `ahead`.

        `describe` gives the loop's key and its bytes of code. It is called only if they matter.
        """
        spare = self.seconds - (0 if "numerics.codegen.compiler" in sys.modules else _START)
        if spare + ahead < _LOAD:
            return
        if self._owed is None:
            self._owed = _owed(*describe())
        self.are_enough |= spare + ahead >= self._owed
        if not self.are_enough and (deposit := spare - self._deposited) >= _LEAST_DEPOSIT:
            key, size = describe()
            cache.write("owed", key, repr(max(_owed(key, size) - deposit, 0)).encode())
            self._deposited = spare


def _owed(key: str, size: int) -> float:
    return float(cache.read("owed", key) or _COMPILE + _COMPILE_A_BYTE * size)
