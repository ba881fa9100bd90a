"""Dataset files become cases."""
