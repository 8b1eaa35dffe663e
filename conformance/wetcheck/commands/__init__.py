"""One module for each `wetcheck` command, holding a click command named `command`."""
