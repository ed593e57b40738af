"""The bases and augmentations that several apps' datamodules share."""
