"""The parts that networks are assembled from, beside the recurrent layer."""
