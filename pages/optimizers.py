"""The Optimizers page. The shell draws its title."""
