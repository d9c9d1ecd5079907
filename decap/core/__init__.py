"""Questions, steps, settings, limits and errors: plain data."""
