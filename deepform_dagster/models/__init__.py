"""Models that split files and score candidates, behind one interface."""
