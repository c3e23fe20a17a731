"""PDF to pages of tokens: text layer, deskew and OCR."""
