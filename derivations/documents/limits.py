"""The limits on a document. Past one, the answer is quick and the run goes on."""

FILE_BYTES = 2_000_000
NOTEBOOK_BYTES = 50_000_000  # outputs make a notebook large; its prose is held to FILE_BYTES
DOCUMENT_CHARACTERS = 20_000_000  # with all that it includes, and its macros written out
FORMULA_TOKENS = 10_000  # also after its macros are expanded
MACRO_EXPANSIONS = 1_000
NESTING = 40
DIGITS = 100
CLAIM_SECONDS = 5.0
EVALUATIONS = 60_000  # of parts of one reading, so that a verdict does not depend on the clock
EDITS = 700  # tried on one claim that fails
