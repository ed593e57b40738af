"""Graphs with labels on their nodes or on themselves."""
