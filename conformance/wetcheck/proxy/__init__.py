"""Passes HTTP traffic on, unchanged and unbuffered, and hands out a copy of each exchange."""
