"""Checks a round in which we are both the caller and the upstream of a gateway, by comparing the two sides."""
