"""From LaTeX to syntax trees. Nothing here knows what a name stands for."""
