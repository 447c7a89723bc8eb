"""scikit-learn's logistic regression, solved closely, in any of its versions."""

from sklearn.linear_model import LogisticRegression


def scikit_learns(C=1.0, **options):
    strength = {"alpha": 1 / C} if "alpha" in LogisticRegression().get_params() else {"C": C}
    return LogisticRegression(**{"solver": "newton-cholesky", "tol": 1e-12} | strength | options)
