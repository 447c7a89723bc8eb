"""The prover's half for integrals, infinite sums and expectations.

An integral is taken term by term, although a term may diverge where the whole does not. That is
sound as long as nothing is used of such a term but linearity and its sign: cut all the integrals
down to a set on which every term is bounded, and let that set grow. So a closed form is used only
where it is known to converge, and neither two integrals nor an integral and a derivative are ever
exchanged.
"""
