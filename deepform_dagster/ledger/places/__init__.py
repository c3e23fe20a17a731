"""Resolves each document to its licensed station."""
