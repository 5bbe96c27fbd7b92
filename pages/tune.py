"""The Tune page. The shell draws its title."""
