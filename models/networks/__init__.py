"""One network for each app, assembled from `layers` and `recurrent`."""
