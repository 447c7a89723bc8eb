"""The parts of the kernel machines' docstrings that several of them share."""

SOLVER_PARAMETERS = """\
    kernel : str, callable or SymPy expression
        "linear", "poly", "rbf" or "sigmoid"; "precomputed", if X holds the kernel's values; a
        function `kernel(A, B)`; or an expression in the symbols of `derivations.kernels`.
    gamma : float, "scale" or "auto"
        The kernel's scale. With p columns, "scale" is `1 / (p * X.var())`, and "auto" is `1 / p`.
    degree, coef0 : int and float
        As in `(gamma * dot + coef0) ** degree` and `tanh(gamma * dot + coef0)`.
    tol : float
        How far the KKT conditions may be broken, in the units of the decision function.
    max_iter : int
        The most steps for each dual, or -1 for no limit.
    cache_size : float
        Megabytes for kernel rows. The rest of the memory is a few copies of X.
    shrinking : bool
        Whether to set settled multipliers aside until the final check.
    verbose : bool
        Whether to print both objectives twice a second."""

COST = """\
    C : float
        The cost of slack. With `inf`, none is allowed: a classifier has a hard margin."""

CLASSIFIER_PARAMETERS = f"""\
{COST}
    class_weight : dict, "balanced" or None
        A factor of `C` for each label. "balanced" gives every class the same total weight.
    decision_function_shape : "ovr" or "ovo"
        With three classes or more, whether there is a score for each class or for each pair.
    break_ties : bool
        Whether margins decide a tied vote. Otherwise the first class wins it."""

NU = """\
    nu : float
        The largest share of the rows that is left outside, above 0 and at most 1."""

PRIMAL_PARAMETERS = """\
    primal : Primal
        A problem whose dual has a kernel form, a box, and at most one equality.
    parameters : dict or None
        The primal's other data by name: a number, or one for each row."""

ATTRIBUTES = """\
    support_ : array of int
        The rows of the training X that have a multiplier, class by class if there are classes.
    support_vectors_ : array or sparse matrix
        Those rows. It is empty for a precomputed kernel.
    n_support_ : array of int
        How many of them each class has; with no classes, one entry.
    dual_coef_, intercept_ : array or sparse matrix, and array
        The expansion's coefficients and constants, in libsvm's layout and signs.
    coef_ : array or sparse matrix
        For the linear kernel alone: the weight of each column, with a row for each function.
    dual_objective_, duality_gap_ : float or array
        The optimum lies between the first and their sum. A classifier has an entry for each pair.
    n_iter_ : int or array
        The number of steps. A classifier has an entry for each pair of classes.
    fit_status_ : int
        1 if `max_iter` stopped the fit, and otherwise 0.
    shape_fit_, n_features_in_ : tuple and int
        The shape of the training X, and its number of columns.
    feature_names_in_ : array of str
        The names of those columns, if they had any."""

CLASSIFIER_ATTRIBUTES = f"""\
    classes_ : array
        The labels, sorted.
    class_weight_ : array
        The factor of `C` for each class.
{ATTRIBUTES}"""

DETECTOR_ATTRIBUTES = f"""\
    offset_ : array of one entry
        `score_samples` less `decision_function`.
{ATTRIBUTES}"""
