"""The harness: it sends the catalog to a target and judges what comes back."""
