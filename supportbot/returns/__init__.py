"""A returns dialogue, in a weak design and in one that keeps state."""
