"""The command line, the pytest entry point, and what the harness and the server both need to read user files."""
