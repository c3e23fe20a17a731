"""From documents to spending: who bought what, counted once."""
