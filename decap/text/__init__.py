"""Reading what was typed, and what a model replied."""
