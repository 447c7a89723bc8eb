"""Fitting a loss of the scores Xw + b: all that lies between the estimators and the solver.

Coefficients are a matrix, with the intercept in row 0 and one column for each score of a row.
"""
