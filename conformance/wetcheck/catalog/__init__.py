"""The catalog: requirements, profiles and scenarios, and their expansion into cases."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# The wheel carries the catalog inside the package. In a clone it is the top-level folder.
BUNDLED = _PACKAGE / "scenarios" if (_PACKAGE / "scenarios").is_dir() else _PACKAGE.parents[1] / "scenarios"
