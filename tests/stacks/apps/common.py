"""What the sample applications share. Each has a function for every way to call its stack.

A way is given a question and returns the model's text. It must ask for the tool `lookup` once.
"""

import os

SERVER = os.environ["SERVER"]
SCHEMA = {"type": "object", "properties": {"order_id": {"type": "integer"}}}
TOOLS = [{"type": "function", "function": {"name": "lookup", "parameters": SCHEMA}}]


def user(question):
    return [{"role": "user", "content": question}]


def lookup(order_id: int) -> str:
    """Find an order."""
    return "It has shipped."
