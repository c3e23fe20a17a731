"""The workshop's entry points: rebuilding what ships, and loading a model through MLflow."""
