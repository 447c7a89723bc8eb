"""Stage 4: what each statement is for, and what the text has given where it stands."""
