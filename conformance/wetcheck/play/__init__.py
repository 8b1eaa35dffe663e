"""Plays one case against the target, round by round."""
