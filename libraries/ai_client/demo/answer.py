"""An answer in progress. It belongs to the server, so it goes on when the tab that asked for it closes."""

import asyncio
import sqlite3
import textwrap
from collections.abc import AsyncIterator
from contextlib import suppress
from time import monotonic

from ai_client import AiError, ollama
from ai_client.demo.store import INTERRUPTED, Store, Turn

SAVE_EVERY = 1.0
TITLE_LENGTH = 60
TITLE_REQUEST = "Give the conversation above a title of at most six words. Answer with the title alone."


def as_title(text: str) -> str:
    line = next(iter(text.strip().splitlines()), "")[: 10 * TITLE_LENGTH]
    shortened = textwrap.shorten(line, TITLE_LENGTH, placeholder="…")
    return line[:TITLE_LENGTH] if shortened == "…" else shortened


class Answer:
    def __init__(self, store: Store, daemon: ollama.AsyncClient, key: str, turn: Turn, think: bool | None) -> None:
        self.turn = turn
        self.saved = False
        self._store, self._daemon, self._key, self._think = store, daemon, key, think
        self._changed = asyncio.Event()
        self.task = asyncio.create_task(self._run())

    async def changes(self) -> AsyncIterator[Turn]:
        """The turn as it stands, and again after each change. A slow reader skips to the latest."""
        while self.turn.state == "answering":
            changed = self._changed
            yield self.turn
            await changed.wait()
        yield self.turn

    def stop(self, *, by_user: bool) -> None:
        self.task.cancel()
        if self.turn.state == "answering":
            self.turn.state, self.turn.problem = ("stopped", "") if by_user else ("failed", INTERRUPTED)
            self._finish()

    async def _run(self) -> None:
        try:
            await self._receive()
            self.turn.state = "done"
        except (AiError, sqlite3.Error) as error:
            self.turn.state, self.turn.problem = "failed", str(error)
        self._finish()
        conversation = self._store.conversation(self._key)
        if self.turn.state == "done" and conversation and not conversation.named:
            with suppress(AiError, sqlite3.Error):  # The start of the prompt is a fair title too.
                await self._name()

    async def _receive(self) -> None:
        turn, messages = self.turn, []
        for earlier in self._store.turns(self._key):
            if earlier.answer:
                messages += [ollama.Message.user(earlier.prompt), ollama.Message.assistant(earlier.answer)]
        messages.append(ollama.Message.user(turn.prompt))
        saved_at = monotonic()
        request = ollama.ChatRequest(model=turn.model, messages=messages, think=self._think)
        async with self._daemon.chat_stream(request) as pieces:
            async for piece in pieces:
                turn.answer += piece.message.content
                turn.thinking += piece.message.thinking or ""
                if piece.done_reason == "length":
                    turn.problem = "The model reached its limit of tokens."
                if monotonic() - saved_at > SAVE_EVERY:
                    self._store.save(turn)
                    saved_at = monotonic()
                self._announce()

    async def _name(self) -> None:
        messages = [
            ollama.Message.user(self.turn.prompt[:2000]),
            ollama.Message.assistant(self.turn.answer[:2000]),
            ollama.Message.user(TITLE_REQUEST),
        ]
        options = ollama.Options(num_predict=24, temperature=0)
        think = None if self._think is None else False
        request = ollama.ChatRequest(model=self.turn.model, messages=messages, options=options, think=think)
        reply = await self._daemon.chat(request)
        if title := as_title(reply.message.content).strip("#*\"'“”.: "):
            self._store.suggest_title(self._key, title)

    def _finish(self) -> None:
        try:
            self._store.save(self.turn)
            self.saved = True
        except sqlite3.Error as error:
            self.turn.state, self.turn.problem = "failed", f"This answer could not be saved: {error}"
        self._announce()

    def _announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
