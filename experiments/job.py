"""What a generator is: settings, a function of them, and a note on what it stands in for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL.Image import Image

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

T = TypeVar("T")
C = TypeVar("C")


class Track(Protocol):
    """Iterates over ``items`` while reporting progress."""

    def __call__(self, items: Sequence[T], label: str, /) -> Iterable[T]: ...


def silent(items: Sequence[T], label: str, /) -> Iterable[T]:
    """A :class:`Track` that reports nothing."""
    return items


@dataclass(frozen=True)
class Job(Generic[C]):
    """One bundle's generator.

    ``config`` is a dataclass with a ``seed``, saved as ``config.yaml``. ``stand_in`` is a
    plain-text sentence that the manuscript prints when the model is smaller than Fig. 1's.
    """

    config: C
    run: Callable[[C, Track], pd.DataFrame | Image]
    stand_in: str | None = None


def block(**columns: Any) -> pd.DataFrame:
    """Broadcast scalars and arrays against each other into the rows of a long table."""
    arrays = np.broadcast_arrays(*columns.values())
    return pd.DataFrame({name: a.ravel() for name, a in zip(columns, arrays, strict=True)})
