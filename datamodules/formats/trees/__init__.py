"""Labelled trees."""
