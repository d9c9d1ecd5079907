"""Who is in a text, and the same text about someone else or about nobody."""
