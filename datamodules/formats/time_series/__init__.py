"""Tables with a time column."""
