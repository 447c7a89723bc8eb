"""Tells what kind of passage an environment holds, from its name or its title."""

from __future__ import annotations

import re

# The full words, and the short ones of LaTeX authors and of Quarto's labels.
_KINDS = {
    "proof": "proofs?|pf|prf|证明|證明|証明",
    "definition": "definition|defn?|defi|dfn|notation|定义|定義",
    "assumption": "assumption|assum|assump|asm|hypothesis|condition|假设|仮定",
    "example": "examples?|exampleblock|ex|exa|exm|exmp|exr|exercise|exer|problem|question"
    "|solution|sol|answer|例|例题|例題|习题|演習|問題|解答",
    "algorithm": "algorithm|alg|算法|アルゴリズム",
    "theorem": "theorem|thm|theo|lemma|lem|proposition|prop|prp|corollary|cor|coro|claim|fact"
    "|property|定理|引理|補題|命题|命題|推论|系",
    "remark": "remark|rem|rmk|注|注意",
}
_WORD = re.compile(
    r"(?<![^\W\d_])(?:{})(?![^\W\d_])".format("|".join(f"(?P<{k}>{w})" for k, w in _KINDS.items())),
    re.IGNORECASE,
)
FRAME = re.compile(r"(?:vb)?frame[i\d]?|slide")
FRAME_LEVEL = 9
_SECTIONS = (r"\part", r"\chapter", r"\section", r"\subsection", r"\subsubsection")
LEVELS = {name: level for level, name in enumerate(_SECTIONS)} | {r"\frame": FRAME_LEVEL}


def kind_of(words: str) -> str:
    """The kind that the first telling word names, or "" if none does."""
    found = _WORD.search(re.sub(r"prf:|\\(?:def|proof\w+)", " ", words))
    return found.lastgroup or "" if found else ""
