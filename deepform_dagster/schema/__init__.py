"""Every column, declared once. Arrow schemas, checks and the data dictionary derive from these."""
