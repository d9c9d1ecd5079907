"""One forward pass for Llama-shaped models, on any device and in any precision."""
