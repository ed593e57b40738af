"""Text as words, subword pieces, tags and features."""
