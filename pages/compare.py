"""The Compare page. The shell draws its title."""
