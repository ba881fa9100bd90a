"""What was observed in a row, and the one function that turns it into a result."""
