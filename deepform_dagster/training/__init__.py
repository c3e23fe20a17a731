"""Training, evaluation and the registry."""
