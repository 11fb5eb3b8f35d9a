"""Random choices that are the same on every machine."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Random choices built on random(), the one call Python keeps stable."""

    def __init__(self, seed: int) -> None:
        self.unit = random.Random(seed).random

    def below(self, n: int) -> int:
        return int(self.unit() * n)

    def zipf(self, n: int) -> int:
        """Return a rank below n, with odds of about 1 / (rank + 1)."""
        return int((n + 1) ** self.unit()) - 1

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]
