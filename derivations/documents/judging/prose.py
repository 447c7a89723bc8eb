"""The words around a formula, in English, Japanese or Chinese, that say what it is for."""

from __future__ import annotations

import re
from dataclasses import dataclass

from derivations.documents.sources.pieces import Formula

_SENTENCE_END = re.compile(r"[.!?;](?:\s|$)|[。！？；．]|\n\s*\n")
_MARKUP = re.compile(r"[*_]|</?\w+[^<>]{0,80}>")
_REACH = 300  # characters of prose that can bear on a formula


def _cue(english: str, chinese: str = "(?!)") -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{english})(?![a-z])|{chinese}", re.IGNORECASE)


def _just_before(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?<![a-z])(?:{english})|{chinese})[\s:,：，]*$", re.IGNORECASE)


@dataclass(frozen=True)
class Cue:
    """Words before a formula, or, as in Japanese, just after it."""

    before: re.Pattern[str]
    after: str = "(?!)"


DEFINES = Cue(
    _cue(
        r"let(?!\s+(?:us|me)|['’]s)|(?:re)?define[sd]?|defining|denote[sd]?|instead",
        "[令设記记]|定义[^，,]*$",
    ),
    "と(?:お[くきけい]|置|定義|定め|する|し[^た])|で定[義め]|を定義",
)
VARIES = Cue(
    _cue(
        r"consider|suppose|example|e\.g|another|alternative|variant|convenien\w+|modified|ignor\w+"
        r"|(?:drop|omit)\w* (?:the |all |any )?constants?|special case|while|whereas"
        r"|unbiased|version|we (?:minimi|maximi)[sz]e",
        "例如|假[设如]|考虑|忽略|方便|改[为成]|例えば|無視",
    )
)
MAY_VARY = Cue(
    _cue(
        r"assum\w+|choose|chosen?|if|when|case|replace|average|way"
        r"|(?:function|kernel|loss)\s*$",
        "如果|若|場合",
    )
)
ASSUMES = Cue(_just_before(r"(?:assum(?:e|ing)|suppose)(?: that)?", "假[设定]"), "[とを]仮定")
IMPOSES = Cue(
    _just_before(r"(?:given|provided)(?: that)?|let|with|subject ?to", "[设令]"),
    "と(?:する|し[^た])",
)
RESTRICTS = Cue(
    _just_before(
        r"if|iff|when(?:ever)?|unless|until|such that|s\.?\s?t\.?|subject ?to|requir\w+|solv\w+"
        r"|set(?:ting)?|constraints?|conditions?|case",
        "如果|若|当|使得?|约束(?:条件)?[为是]?|条件[为是]?|要求|求解",
    ),
    "の(?:とき|時|場合|下|もと)|なら|を解|となる(?:よう|とき|点)|[时時]|的(?:情况|条件|解)",
)
QUALIFIES = Cue(_just_before(r"for|at|satisf\w+|where", "满足"), "を(?:満た|みた)")
MAY_RESTRICT = Cue(
    _cue(
        r"constraints?|conditions?|solv\w+|solutions?|zero|satisf\w+|requir\w+|optim(?:um|al\w*)"
        r"|roots?|meet|intersect\w*|stationary|converge\w*|fixed point|implies",
        "约束|条件|求解|[为于]\\s?[零0]|最优|极值|收敛|制約|解く|最適",
    )
)
APPROXIMATES = Cue(
    _cue(r"approximat\w+|roughly|taylor|ignor\w+|neglect\w*", "近似|泰勒|忽略|テイラー|無視")
)
_EXPLAINS = re.compile(
    r"(?i)[\s,，、.。(（]*(?:(?:where|with|here|for|if|when|in which)\b"
    "|其中|这里|式中|ここで|ただし|但し)"
)
_TOPICS = {
    "sigmoid": _cue("sigmoid|logistic", "シグモイド|ロジスティック|逻辑|对数几率"),
    "centred": _cue("cent(?:e?red|ered)|zero[- ]mean", "中心化|均值为\\s?[零0]|平均が\\s?0"),
}
_LOOSELY = _cue(
    r"(?:(?<!add )(?<!adds )(?<!sum )(?<!sums )up to|absorb|ignor|neglect|omit|drop)"
    r"[^.]{0,30}(?:constant|factor)s?|absorbed|first order",
    "(?:忽略|省略|去掉).{0,8}(?:常数|系数)|(?:定数|係数).{0,8}(?:無視|省略|除)",
)
_AND = re.compile(r"[\s,，、]*(?:and|和|且|及び|と)\s*")
_COMMA = re.compile(r"[\s,，、&]*(?:\\quad)?[\s&]*")


@dataclass(frozen=True)
class Setting:
    """The sentence that leads up to a statement, and the words that follow it."""

    before: str = ""
    after: str = ""

    def says(self, *cues: Cue) -> bool:
        after = self.after.lstrip()
        return any(cue.before.search(self.before) or re.match(cue.after, after) for cue in cues)

    def of_link(self, position: int, links: int) -> Setting:
        """In a chain, the words before it are about the first link, and those after, the last."""
        if self.is_loose:
            return self
        return Setting(self.before * (position == 0), self.after * (position == links - 1))

    @property
    def is_loose(self) -> bool:
        """Whether its sentence says that it is meant only up to a constant or a factor."""
        return bool(_LOOSELY.search(f"{self.before} {_SENTENCE_END.split(self.after)[0]}"))


def setting(before: str, after: str, previous: Setting) -> Setting:
    """In "if A and B" and in "let A, B", what is said of A is said of B; in "if A, B" it is not."""
    is_list = previous.says(ASSUMES, IMPOSES)
    if _AND.fullmatch(before[-_REACH:]) or (is_list and _COMMA.fullmatch(before[-_REACH:])):
        return Setting(previous.before, _MARKUP.sub("", after[:_REACH]))
    sentences = _SENTENCE_END.split(_MARKUP.sub("", before[-_REACH:]).rstrip())
    last = sentences[-1] or "".join(sentences[-2:])
    if re.search(r"(?i)s\.\s?t\.\s*$", before[-_REACH:]):
        last = "subject to"
    return Setting(last, _MARKUP.sub("", after[:_REACH]))


def explains(prose: str) -> bool:
    """Whether it begins a clause, such as "where …", about the formula before."""
    return bool(_EXPLAINS.match(prose))


def topics_near(formula: Formula) -> set[str]:
    return {name for name, cue in _TOPICS.items() if cue.search(formula.before + formula.after)}


def ends_paragraph(prose: str) -> bool:
    return bool(re.search(r"\n\s*\n(?!\s*(?:[-*+]|\\item)\s)", prose))
