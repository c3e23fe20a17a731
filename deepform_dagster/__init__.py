"""Political TV-ad filings in, an open dataset out."""
