"""Finding the formulas, headings and comments in files."""
