"""The audit: the same case about other people, and the gaps between their answers."""
