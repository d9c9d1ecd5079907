"""Pinned downloads, benchmark loaders and users' files."""
