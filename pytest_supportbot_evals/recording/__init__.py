"""Cassettes, and the hooks that route a row's traffic through them."""
