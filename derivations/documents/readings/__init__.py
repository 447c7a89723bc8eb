"""Stage 3: the few fair ways to read a step, each as a term in which nothing is left open."""
