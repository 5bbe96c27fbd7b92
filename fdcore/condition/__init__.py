"""Judging a machine's condition: the evidence, what is usual, and the verdict."""
