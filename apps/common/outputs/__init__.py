"""Results as files, plots and HTML."""
