"""What is decided before a request is sent: the options, the cases and the target."""
