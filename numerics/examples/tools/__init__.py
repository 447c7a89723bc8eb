"""What the examples share: data, numeric comparisons, reports and drawing."""
