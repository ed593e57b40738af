"""Whole texts: labelled ones, translations, running text and conversations."""
