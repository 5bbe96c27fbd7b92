"""The Decompose page. The shell draws its title."""
