"""Courses under all their names, and the arithmetic of their grades."""
