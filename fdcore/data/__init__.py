"""Recordings and data sets: read, downloaded or simulated."""
