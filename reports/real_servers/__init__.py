"""The real servers that `reports/servers.py` installs and starts."""
