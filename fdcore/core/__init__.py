"""What every layer shares: errors, checks, progress, workers and the cache."""
