"""A module for each screen, with the routes that show it and that take its forms."""
