"""Pointwise losses: derivatives, forms that are safe to compute, break points and convexity."""

from derivations.engine.losses.breaks import Break
from derivations.engine.losses.loss import Loss
from derivations.engine.losses.stability import stable

__all__ = ["Break", "Loss", "stable"]
