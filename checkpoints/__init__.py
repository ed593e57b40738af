"""The checkpoint file: saving, loading and growing."""
