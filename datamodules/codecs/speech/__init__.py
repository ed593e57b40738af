"""Sound as log-mel frames, and transcripts as characters."""
