"""Population optimizers on one search loop."""
