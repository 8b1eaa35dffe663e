"""Who may use the console: the password, sessions, CSRF tokens, and the limit on guesses."""

import hmac
import math
import secrets
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from wetcheck_server.errors import ApiError

IDLE_SECONDS = 12 * 3600
MAX_SESSIONS = 1000
GUESS_SECONDS = 60
GUESSES_BY_ONE_ADDRESS = 5
GUESSES_BY_ALL = 100


@dataclass(eq=False)
class Session:
    cookie: str
    name: str
    used_at: float


def new_cookie() -> str:
    return secrets.token_urlsafe(32)


class Sessions:
    def __init__(self, password: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._key = secrets.token_bytes(32)
        self._password = self._digest("password", password)
        self._clock = clock
        self._sessions: dict[str, Session] = {}  # by the cookie's digest, least recently used first
        self._guesses: deque[tuple[float, str]] = deque()

    def sign_in(self, name: str, password: str, address: str) -> Session:
        self._limit_guesses(address)
        if not hmac.compare_digest(self._digest("password", password.strip()), self._password):
            self._guesses.append((self._clock(), address))
            raise ApiError(401, "Wrong password.", "wrong_password")
        if len(self._sessions) >= MAX_SESSIONS:
            del self._sessions[next(iter(self._sessions))]
        session = Session(new_cookie(), name, self._clock())
        self._sessions[self._digest("session", session.cookie)] = session
        return session

    def sign_out(self, session: Session) -> None:
        self._sessions.pop(self._digest("session", session.cookie), None)

    def find(self, cookie: str) -> Session | None:
        digest = self._digest("session", cookie)
        session = self._sessions.pop(digest, None)
        if session is None or self._clock() - session.used_at > IDLE_SECONDS:
            return None
        session.used_at = self._clock()
        self._sessions[digest] = session
        return session

    def csrf_token(self, cookie: str) -> str:
        """Derived from the cookie. A visitor gets a cookie before signing in, so the sign-in needs a token too."""
        return self._digest("csrf", cookie)

    def check_csrf_token(self, cookie: str, token: str) -> None:
        if not (cookie and token.isascii() and hmac.compare_digest(token, self.csrf_token(cookie))):
            raise ApiError(403, "The CSRF token is missing or wrong. Allow cookies, and reload the page.", "csrf")

    def _limit_guesses(self, address: str) -> None:
        now = self._clock()
        while self._guesses and now - self._guesses[0][0] >= GUESS_SECONDS:
            self._guesses.popleft()
        own = [at for at, guesser in self._guesses if guesser == address]
        if len(own) >= GUESSES_BY_ONE_ADDRESS:
            oldest = own[0]
        elif len(self._guesses) >= GUESSES_BY_ALL:
            oldest = self._guesses[0][0]
        else:
            return
        wait = math.ceil(oldest + GUESS_SECONDS - now)
        raise ApiError(429, f"Too many wrong passwords. Try again in {wait} s.", "too_many_attempts", retry_after=wait)

    def _digest(self, purpose: str, text: str) -> str:
        return hmac.digest(self._key, f"{purpose}:{text}".encode(errors="surrogatepass"), "sha256").hex()
