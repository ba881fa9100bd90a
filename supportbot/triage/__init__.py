"""Ticket triage as typed questions, answered with probabilities."""
