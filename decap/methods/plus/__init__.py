"""DeCAP+, our own method."""
