"""The FCC's Online Public Inspection File as a source."""
