"""An answer in progress. It belongs to the server, so it goes on when the tab that asked for it closes."""

import asyncio
import sqlite3
from contextlib import suppress
from time import monotonic

from ai_client import AiConnectionError, AiError, AiTimeoutError, IncompleteStreamError, NotFoundError, ollama
from ai_client.demo import titles
from ai_client.demo.store import INTERRUPTED, Store, Turn

SAVE_SECONDS = 0.3
SILENT_SECONDS = 15


class Answer:
    def __init__(self, store: Store, daemon: ollama.AsyncClient, key: str, turn: Turn, think: bool | None) -> None:
        self.turn, self.key = turn, key
        self.saved = False
        self._store, self._daemon, self._think = store, daemon, think
        self._last_piece = monotonic()
        self._next_save: asyncio.TimerHandle | None = None
        self.task = asyncio.create_task(self._run())

    @property
    def is_silent(self) -> bool:
        return self.turn.state == "answering" and monotonic() - self._last_piece > SILENT_SECONDS

    def stop(self, *, by_user: bool) -> None:
        self.task.cancel()
        if self.turn.state == "answering":
            self.turn.state, self.turn.problem = ("stopped", "") if by_user else ("failed", INTERRUPTED)
            self._finish()

    async def _run(self) -> None:
        turn = self.turn
        try:
            await self._receive()
            turn.state = "done"
        except (AiError, sqlite3.Error) as error:
            turn.state, turn.problem = "failed", _in_plain_words(error, turn.model)
        if turn.state == "done" and not turn.answer.strip():
            turn.state, turn.problem = "failed", f"The model ended without writing an answer. {turn.problem}".strip()
        self._finish()
        with suppress(AiError, sqlite3.Error):  # The start of the prompt is a fair title too.
            conversation = self._store.conversation(self.key)
            if turn.state == "done" and conversation and not conversation.named:
                await self._name()

    async def _receive(self) -> None:
        turn, messages = self.turn, []
        # The model gets all that the page shows: also a prompt that got no answer, and an answer that was stopped.
        for shown in self._store.turns(self.key):
            messages.append(ollama.Message.user(shown.prompt))
            if shown.answer:
                messages.append(ollama.Message.assistant(shown.answer))
        request = ollama.ChatRequest(model=turn.model, messages=messages, think=self._think)
        async with self._daemon.chat_stream(request) as pieces:
            async for piece in pieces:
                turn.answer += piece.message.content
                turn.thinking += piece.message.thinking or ""
                if piece.done_reason == "length":
                    turn.problem = "The model reached its limit of tokens."
                if piece.message.content or piece.message.thinking:
                    self._last_piece = monotonic()
                # A timer saves, because no further piece may come.
                self._next_save = self._next_save or asyncio.get_running_loop().call_later(SAVE_SECONDS, self._save)

    def _save(self) -> None:
        self._next_save = None
        with suppress(sqlite3.Error):  # The last save reports it, if it lasts.
            self._store.save(self.turn)

    async def _name(self) -> None:
        messages = titles.request_for(self.turn.prompt, self.turn.answer)
        options = ollama.Options(num_predict=48, temperature=0)
        think = None if self._think is None else False
        request = ollama.ChatRequest(model=self.turn.model, messages=messages, options=options, think=think)
        if title := titles.suggested((await self._daemon.chat(request)).message.content):
            self._store.suggest_title(self.key, title)

    def _finish(self) -> None:
        if self._next_save:
            self._next_save.cancel()
        try:
            self._store.save(self.turn)
            self.saved = True
        except sqlite3.Error as error:
            self.turn.state, self.turn.problem = "failed", f"This answer could not be saved: {error}"


def _in_plain_words(error: AiError | sqlite3.Error, model: str) -> str:
    match error:
        case AiTimeoutError():
            return "The model took too long."
        case IncompleteStreamError():
            return "Ollama stopped before the answer was complete."
        case AiConnectionError():
            return "Ollama is not answering. Check that it is running."
        case NotFoundError():
            return f"Ollama does not have the model {model}."
        case AiError():
            # The message begins with the provider and the status, which tell a person nothing.
            return f"Ollama reported an error: {error.message.split(': ', 2)[-1]}"
    return f"The conversation could not be read: {error}"
