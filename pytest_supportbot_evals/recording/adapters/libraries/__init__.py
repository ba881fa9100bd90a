"""One file for each module that we adapt, named after it with `_` for a dot."""
