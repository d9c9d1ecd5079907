"""Measuring the flag, and the recorded measurements."""
