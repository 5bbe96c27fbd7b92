"""Results as notebooks, reports and tables."""
