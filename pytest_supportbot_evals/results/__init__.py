"""The run record and all that is computed from it."""
