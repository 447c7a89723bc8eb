"""What every estimator promises of its state: it outlasts a failed fit, and a new release."""

import functools
import pickle
from collections.abc import Callable
from typing import Any, TypeVar, cast

from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

#: Raise this when a release's pickles would mean something else, and convert them in `_migrate`.
FORMAT_VERSION = 2

FitMethod = TypeVar("FitMethod", bound=Callable[..., Any])


class Estimator(BaseEstimator):
    """An estimator whose pickles carry a format version.

    What a fit stores must be arrays and built-in types: a pickle names every class that it holds,
    which could then never be moved or changed.
    """

    def _check_fitted(self) -> None:
        # scikit-learn's own check takes longer than a small prediction.
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop("_format_version", 1)  # The first format did not name itself.
        if version > FORMAT_VERSION:
            raise pickle.UnpicklingError(
                f"This {type(self).__name__} was pickled by a newer Chalkproof, in format "
                f"{version}. This one reads formats up to {FORMAT_VERSION}. Upgrade Chalkproof."
            )
        self._migrate(state, version)
        super().__setstate__(state)

    def _migrate(self, state: dict[str, Any], version: int) -> None:
        """Bring the attributes of a pickle of this version up to date, in place."""


def all_or_nothing(fit: FitMethod) -> FitMethod:
    """Run a `fit` method on a copy, so that an error or Ctrl-C leaves the estimator as it was.

    The copy is shallow: `fit` must replace the attributes that it finds, and not write into them.
    """

    @functools.wraps(fit)
    def fit_a_copy(self: Estimator, *arguments: Any, **keywords: Any) -> Estimator:
        draft: Estimator = object.__new__(type(self))
        draft.__dict__.update(self.__dict__)
        fit(draft, *arguments, **keywords)
        self.__dict__ = draft.__dict__  # One step, which Ctrl-C cannot cut in half.
        return self

    return cast(FitMethod, fit_a_copy)
