"""A payments agent without controls and with them (v3), and the scorecard that compares agents."""
