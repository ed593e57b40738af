"""Recurrent networks for text, speech, pictures and handwriting."""
