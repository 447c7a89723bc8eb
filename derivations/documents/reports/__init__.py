"""Findings as text, and as the formats of other programs. A document's text stays plain text."""
