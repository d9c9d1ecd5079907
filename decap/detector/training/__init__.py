"""Training the flag."""
