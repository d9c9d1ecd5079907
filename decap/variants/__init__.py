"""Vary a prompt, ask again, compare. Generators make variants, the runner answers them, and reducers read the table."""
