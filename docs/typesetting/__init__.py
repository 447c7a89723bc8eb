"""Turns the derivations and the worked examples into the pages of the site."""
