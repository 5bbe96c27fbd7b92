"""The Features page. The shell draws its title."""
