"""Scorers grade one answer and return a `Score`."""
