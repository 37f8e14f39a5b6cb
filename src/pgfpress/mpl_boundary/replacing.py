"""Puts a shortcut in the place of one of matplotlib's methods or functions."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any


def replace(owner: object, name: str, shortcut: Callable[..., Any]) -> None:
    """`shortcut` gets the original method, and then the arguments of the call."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def method(*args: Any, **kwargs: Any) -> Any:
        return shortcut(original, *args, **kwargs)

    setattr(owner, name, method)
