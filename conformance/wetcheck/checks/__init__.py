"""Checks that need the scenario as well as the exchange. They do no I/O."""
