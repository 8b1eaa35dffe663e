"""A whole run: it opens the target, plays every case, and draws the verdict."""
