"""Generated tests. Each example is a scenario, which the harness plays and judges like any other."""
