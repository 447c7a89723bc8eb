"""`chalkproof check`: find the formulas in a document, read them, and judge their claims.

sources   files to formulas, each with its line and the prose around it
parsing   a formula's LaTeX to statements, whose sides are syntax trees
reading   syntax to the engine's terms, given what the document has declared and defined
judging   which statements are claims, and whether a failed one is a mistake
"""
