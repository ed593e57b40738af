"""A file to records, each knowing its file and line."""
