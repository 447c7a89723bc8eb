"""The look of every figure.

The hues are Okabe and Ito's, which colour-blind readers can tell apart, at a lightness that stands
out on both a white and a dark page. Classes differ in their marker as well.
"""

from typing import Any

BLUE, ORANGE, GREEN, PURPLE = "#2f86d6", "#d9690f", "#009e73", "#c266a7"
#: Text and axes are drawn in this colour, which then becomes the page's own.
INK = "#010203"

CLASSES = ((BLUE, "o"), (ORANGE, "^"), (GREEN, "s"))
DASHED, DOTTED = (0, (4, 2.5)), (0, (1, 2))

#: In inches. That is 360 points, so on a phone one point is about one pixel.
WIDTH = 5.0

SETTINGS: dict[Any, Any] = {
    "figure.constrained_layout.use": True,
    "font.size": 11,
    "text.color": INK,
    "axes.edgecolor": (INK, 0.45),
    "axes.facecolor": "none",
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "xtick.color": (INK, 0.45),
    "ytick.color": (INK, 0.45),
    "xtick.labelcolor": (INK, 0.8),
    "ytick.labelcolor": (INK, 0.8),
    "xtick.labelsize": 10.5,
    "ytick.labelsize": 10.5,
    "lines.linewidth": 2,
    "lines.markeredgewidth": 0,
    "lines.markersize": 5,
    "lines.solid_capstyle": "round",
    "legend.borderaxespad": 0.2,
    "legend.columnspacing": 1.1,
    "legend.frameon": False,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.35,
    "path.simplify_threshold": 0.2,
    "svg.fonttype": "none",
}
