"""`supportbot-evals import`: from logs and traces to draft rows."""
