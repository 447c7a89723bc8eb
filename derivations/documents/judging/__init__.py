"""From statements to findings."""
