"""Metrics and scorers that several apps share."""
