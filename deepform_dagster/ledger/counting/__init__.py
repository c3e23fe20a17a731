"""The counting rules: which documents are one buy, and what each adds to it."""
