"""Pen strokes with their text."""
