"""The faults themselves, as tables. A name starts with the API or the layer that it breaks."""
