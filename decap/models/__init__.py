"""The only code that knows engines, devices and precision."""
