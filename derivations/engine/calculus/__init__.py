"""Find a derivative, in the form that a textbook would print, and the steps that lead to it.

Nothing here is trusted: the steps go to the prover like those that an author wrote. The prover's
own normal form is of no use for writing a result, since it forgets names and opens every bracket.
"""
