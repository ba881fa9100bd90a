"""Views of a run record. They format figures and compute none."""
