"""The Detector tab."""
