"""Numbers that describe a window, and the fitness of a decomposition."""
