"""Training the tagger that finds people. docs/blinding.md describes its data."""
