"""The notebooks that ship with fdcore, and running their cells outside Jupyter."""
