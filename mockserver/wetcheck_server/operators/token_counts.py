"""The usage that a script or an operator states for a reply."""

from msgspec import Struct

from wetcheck_server import tokens
from wetcheck_server.errors import Rejection
from wetcheck_server.turn import Count, Reply, Turn, Usage


class TokenCounts(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """`input` includes `cached` and `cache_written`, and `output` includes `reasoning`. Left out, they are counted."""

    input: Count | None = None
    output: Count | None = None
    cached: Count = 0
    cache_written: Count = 0
    reasoning: Count = 0

    def filled(self, counted_input: int, counted_output: int) -> Usage:
        """Raises ValueError if a part is larger than its whole."""
        given = max(counted_input, self.cached + self.cache_written) if self.input is None else self.input
        made = max(counted_output, self.reasoning) if self.output is None else self.output
        return Usage(given, made, self.cached, self.cache_written, self.reasoning)

    def usage(self, turn: Turn, reply: Reply) -> Usage:
        """Raises Rejection."""
        try:
            return self.filled(tokens.prompt_tokens(turn), tokens.reply_tokens(turn, reply))
        except ValueError as error:
            raise Rejection(str(error)) from None
