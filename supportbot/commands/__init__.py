"""One module for each `supportbot` command, and what they share."""
