"""The guard: its policy, and the proxy that applies it. `decap.guard` is the name of a function."""
