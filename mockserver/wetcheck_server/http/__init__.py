"""Reads HTTP requests and writes HTTP responses."""
