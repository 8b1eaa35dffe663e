"""The catalog: requirements, profiles and scenarios, and their expansion into cases."""

from pathlib import Path

# Found by position and never imported, so that a user's own `scenarios` folder cannot shadow it.
BUNDLED = Path(__file__).parents[2] / "scenarios"
