"""The Papers page. The shell draws its title."""
