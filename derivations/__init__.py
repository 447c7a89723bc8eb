"""The symbolic half of Chalkproof: the engine, the chapters and the document checker."""
