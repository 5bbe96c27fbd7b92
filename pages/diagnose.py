"""The Diagnose page. The shell draws its title."""
