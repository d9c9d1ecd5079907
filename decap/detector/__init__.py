"""The prompt-bias flag: model, training and explanation."""
