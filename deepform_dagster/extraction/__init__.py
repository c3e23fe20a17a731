"""Tokens and a model to documents, fields and line items."""
