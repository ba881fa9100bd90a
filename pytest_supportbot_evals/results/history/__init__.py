"""Results over time, from the baselines in git or from run records."""
