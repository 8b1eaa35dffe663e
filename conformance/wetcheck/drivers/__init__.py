"""The ways to send a request: raw HTTP, the official SDKs and `ai_client`, all through one recording sender."""
