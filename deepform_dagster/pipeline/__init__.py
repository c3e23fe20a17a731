"""Each stage as a plain function over the lake. A stage does only what is not yet done."""
