"""The workshop: code that runs only to make a model. The reader and the ledger never import it."""
