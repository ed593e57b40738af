"""A record to numpy arrays, and back. Codecs are dataclasses of plain values, so a checkpoint holds them."""
