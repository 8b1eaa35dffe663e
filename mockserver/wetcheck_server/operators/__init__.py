"""Operators answer requests. This package has the automatic one, and the JSON form of a submitted reply."""
