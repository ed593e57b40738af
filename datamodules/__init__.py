"""Files to batches. Nothing here knows a network."""
