"""`wetcheck client`: judges a client against our own server."""
