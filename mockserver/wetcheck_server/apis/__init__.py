"""The model APIs: a record and a codec for each wire format, and the table of endpoints."""
