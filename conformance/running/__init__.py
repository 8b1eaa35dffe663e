"""Plays cases against a target, and draws the verdict."""
