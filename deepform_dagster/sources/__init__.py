"""Where filings come from: a folder, an S3 prefix or the FCC, behind one interface."""
