"""The steps from records to batches: checking, splitting, storing, caching and loading."""
