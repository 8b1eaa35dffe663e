"""The Open Responses specification of 2026-04-24, where it differs from OpenAI's Responses."""
