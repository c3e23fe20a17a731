"""The review page: see the evidence for a value, correct it once, and the model learns."""
