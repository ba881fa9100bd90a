"""`LLM`, our own model client: routes, retries and typed decisions."""
