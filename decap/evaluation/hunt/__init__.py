"""Varying one prompt to find where a method fails, and keeping what was found."""
