"""One row from collection to its result, in this process or an xdist worker."""
