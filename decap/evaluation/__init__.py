"""Sampling, metrics, the runner and the run record."""
