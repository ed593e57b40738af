"""From a model's name to a working predictor, for a checkpoint or an export."""
