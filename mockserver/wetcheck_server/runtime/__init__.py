"""The state of a running server, and the way of a valid request through it."""
