"""The cases behind the figures."""
