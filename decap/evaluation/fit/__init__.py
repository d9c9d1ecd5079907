"""Fitting the judge's checks, on dev data only."""
