"""The queue, ZeroGPU's policy, HTTP endpoints and deployment."""
