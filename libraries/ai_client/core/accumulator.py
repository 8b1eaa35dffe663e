"""What adding up a stream looks like for every wire format."""

from collections.abc import AsyncIterable, Iterable
from typing import Generic, TypeVar

Event = TypeVar("Event")
Reply = TypeVar("Reply")


class BaseAccumulator(Generic[Event, Reply]):
    def add(self, event: Event) -> None:
        """Takes the next event, which is left as it is."""
        raise NotImplementedError

    def result(self) -> Reply:
        """The reply so far, in the form that the call without streaming returns."""
        raise NotImplementedError

    @classmethod
    def add_up(cls, events: Iterable[Event]) -> Reply:
        """Reads a stream to its end, and returns the whole reply."""
        total = cls()
        for event in events:
            total.add(event)
        return total.result()

    @classmethod
    async def add_up_async(cls, events: AsyncIterable[Event]) -> Reply:
        total = cls()
        async for event in events:
            total.add(event)
        return total.result()
