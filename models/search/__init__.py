"""Finding the likeliest output, on numpy arrays. Nothing here imports torch, so an export can use it."""
