"""The run record, in memory and on disk."""
