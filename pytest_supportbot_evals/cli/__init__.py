"""The supportbot-evals command."""
