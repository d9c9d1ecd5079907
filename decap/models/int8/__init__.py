"""Quantised layers for x86 CPUs."""
