"""Tagged text, for ner, pos and segment."""
