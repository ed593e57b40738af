"""The encoder-decoder of translate and dialogue, whose decoder also writes captions."""
