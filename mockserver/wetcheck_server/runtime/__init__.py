"""The state of a running server, and how a valid request gets its reply."""
