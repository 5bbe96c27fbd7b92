"""The Data page. The shell draws its title."""
