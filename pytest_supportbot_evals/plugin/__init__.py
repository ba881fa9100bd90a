"""The pytest plugin. No other folder imports pytest."""
