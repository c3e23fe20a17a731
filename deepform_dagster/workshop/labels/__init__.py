"""Manifests, doccano files and token labels."""
