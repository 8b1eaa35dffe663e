"""Rate, capacity and the deadline."""

import math
import time
from collections import Counter

from wetcheck_server import errors
from wetcheck_server.settings import Settings

_MAX_BUCKETS = 100_000


class Availability:
    """`capacity` is for each model, `rate` is requests a minute for each key, and None is unlimited."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.busy: Counter[str] = Counter()
        self.restore()

    def restore(self) -> None:
        self.capacity = self._settings.capacity
        self.deadline = self._settings.deadline
        self.rate = self._settings.rate
        self.reset_rate()

    def reset_rate(self) -> None:
        self._buckets: dict[str, tuple[float, float]] = {}

    def check_rate(self, key_id: str) -> None:
        """A bucket holds a minute's allowance, and refills evenly."""
        if self.rate is None:
            return
        now = time.monotonic()
        if len(self._buckets) > _MAX_BUCKETS:
            self._buckets = {key: bucket for key, bucket in self._buckets.items() if bucket[1] > now - 60}
        left, then = self._buckets.get(key_id, (self.rate, now))
        left = min(self.rate, left + (now - then) * self.rate / 60)
        if left < 1:
            message = f"Rate limit reached: {self.rate} requests a minute."
            wait = math.ceil((1 - left) * 60 / self.rate)
            raise errors.ApiError(429, message, "rate_limit_exceeded", retry_after=wait)
        self._buckets[key_id] = (left - 1, now)

    def check_capacity(self, model: str) -> None:
        if self.capacity is not None and self.busy[model] >= self.capacity:
            raise errors.at_capacity(model)

    def take(self, model: str) -> None:
        self.busy[model] += 1

    def release(self, model: str) -> None:
        self.busy[model] -= 1
        if not self.busy[model]:
            del self.busy[model]
