"""DeCAP's steps: ambiguity, retrieval and guidance."""
