"""What a module trains with: the optimiser, the schedule, weight averaging and freezing."""
