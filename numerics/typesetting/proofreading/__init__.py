"""Holds a page's prose to the standard of its derivations.

prose      splits the Markdown into paragraphs, and those into formulas and words
claims     gives each relation in the prose to `check`, with the symbols shown so far
numbers    finds numbers that were typed, and fills in those that are computed
symbols    finds symbols that are shown before they are introduced, or defined twice
mathml     reads the symbols and the outline of a typeset formula
"""

from .page import Shown, proofread

__all__ = ["Shown", "proofread"]
