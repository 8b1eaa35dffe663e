class InputError(ValueError):
    """Something wrong in what the user typed or saved. The command line prints it in one line and exits with 2."""
