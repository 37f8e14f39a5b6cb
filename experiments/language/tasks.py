"""Character-level tasks with one right answer each.

An example is a line of fixed width: an instruction character, the operand, ``=`` and the answer,
such as ``rabcd    =dcba    ``. A fifth of all operands, chosen by checksum, is never trained on.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from experiments.job import Ints

LETTERS, DIGITS = "abcdefghij", "0123456789"
VOCABULARY = " =:rt<>?*/" + LETTERS + DIGITS
WIDTH = 8
PROMPT = WIDTH + 2

Lengths = tuple[int, int]  # the shortest and the longest operand


@dataclass(frozen=True)
class Operation:
    instruction: str
    alphabet: str
    solve: Callable[[str], str]


def _ascending(text: str) -> str:
    return "".join(sorted(text))


def _descending(text: str) -> str:
    return _ascending(text)[::-1]


TASKS = {
    "copy": (Operation(":", LETTERS, str), Operation(":", DIGITS, str)),
    "strings": (
        Operation("r", LETTERS, lambda text: text[::-1]),
        Operation("t", LETTERS, lambda text: text[1:] + text[0]),
    ),
    "lists": (Operation("<", DIGITS, _ascending), Operation(">", DIGITS, _descending)),
    "arith": (
        Operation("*", DIGITS, lambda text: f"{int(text) * 2:0{len(text)}}"[-len(text) :]),
        Operation("/", DIGITS, lambda text: f"{int(text) // 2:0{len(text)}}"),
    ),
    # One instruction, "sort", under two conventions.
    "ambig_asc": (Operation("?", DIGITS, _ascending),),
    "ambig_desc": (Operation("?", DIGITS, _descending),),
}
FAMILIES = ("strings", "lists", "arith")


def sample(
    seed: Sequence[int], task: str, count: int, lengths: Lengths, *, held_out: bool = False
) -> Ints:
    """``count`` tokenised examples. The two conventions get the same prompts from one seed."""
    rng = np.random.default_rng(seed)
    rows: list[list[int]] = []
    while len(rows) < count:
        operation = TASKS[task][rng.integers(len(TASKS[task]))]
        symbols = rng.integers(len(operation.alphabet), size=rng.integers(*lengths, endpoint=True))
        operand = "".join(operation.alphabet[symbol] for symbol in symbols)
        if (crc32(operand.encode()) % 5 == 0) == held_out:
            line = f"{operation.instruction}{operand:{WIDTH}}={operation.solve(operand):{WIDTH}}"
            rows.append([VOCABULARY.index(character) for character in line])
    return np.array(rows, dtype=np.int64).reshape(count, PROMPT + WIDTH)
