"""Stage 2: every formula gets a tree. What is not understood becomes an opaque atom."""
