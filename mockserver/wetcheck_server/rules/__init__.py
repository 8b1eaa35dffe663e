"""What the server refuses. Each rule is a function named `check_*`, and a `validate*` function applies several."""
