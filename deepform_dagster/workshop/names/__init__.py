"""Generated names of sponsors and donors, from which the linkers learn."""
