"""`supportbot-evals history` as text, as JSON and as a page."""
