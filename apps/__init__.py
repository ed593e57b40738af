"""One folder an app: what joins a network to its data."""
