"""The Machine page's settings, figures and verdicts."""
