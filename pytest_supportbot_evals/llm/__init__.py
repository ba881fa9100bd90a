"""The one model client. Nothing here imports pytest."""
