"""Ids and timestamps. With a seed and a fixed clock, replies are the same byte for byte."""

import random
import time
from collections.abc import Callable


class IdSource:
    def __init__(self, seed: int | str | None = None, clock: Callable[[], float] = time.time) -> None:
        self._bits = random.Random(seed).getrandbits
        self.clock = clock

    def id(self, prefix: str) -> str:
        return prefix + self._bits(96).to_bytes(12).hex()

    def now(self) -> int:
        return int(self.clock())
