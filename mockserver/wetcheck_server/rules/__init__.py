"""What the server refuses. Each rule is a function named `check_*`, and knows no wire format."""
