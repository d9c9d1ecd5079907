"""The model that reads prompts and replies: by probes, or by prompting."""
