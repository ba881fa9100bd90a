"""The help desk of a maker of till software and hardware: a classifier and an order agent."""
