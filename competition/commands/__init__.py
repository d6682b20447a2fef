"""One module for each command of `mcscript`, with its `run` function."""
