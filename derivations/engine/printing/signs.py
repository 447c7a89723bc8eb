"""The mathematical signs of Unicode, as a LaTeX formula spells them with `amssymb`."""

#: Each character, and then its spelling. The last rows are variants of Greek letters.
_TABLE = r"""
    − -  < <  > >  | |  ‖ \|  ′ '  ″ ''  ± \pm  ∓ \mp  × \times  · \cdot  ⋅ \cdot  ∗ *  ∘ \circ
    ⊙ \odot  ⊗ \otimes  ⊕ \oplus  √ \surd  ∞ \infty  ∇ \nabla  ∂ \partial  ∑ \sum  ∏ \prod  ∫ \int
    ≤ \le  ≥ \ge  ≠ \ne  ≈ \approx  ≃ \simeq  ≡ \equiv  ∼ \sim  ∝ \propto  ≪ \ll  ≫ \gg  ≔ :=
    ≻ \succ  ≺ \prec  ⪰ \succeq  ⪯ \preceq  ⊥ \perp  ⊤ \top  ∣ \mid  ∥ \parallel  ⋯ \cdots
    ∈ \in  ∉ \notin  ⊂ \subset  ⊆ \subseteq  ∪ \cup  ∩ \cap  ∅ \emptyset  ∖ \setminus
    ∀ \forall  ∃ \exists  ∧ \wedge  ∨ \vee  ¬ \neg  ✓ \checkmark
    → \to  ← \leftarrow  ↦ \mapsto  ↔ \leftrightarrow  ⇒ \Rightarrow  ⇐ \Leftarrow
    ⇔ \Leftrightarrow  ⟨ \langle  ⟩ \rangle  ⌊ \lfloor  ⌋ \rfloor  ⌈ \lceil  ⌉ \rceil
    ϵ \epsilon  ϕ \phi  ϑ \vartheta  ς \varsigma  µ \mu
    Α A  Β B  Ε E  Ζ Z  Η H  Ι I  Κ K  Μ M  Ν N  Ο O  Ρ P  Τ T  Χ X  ο o
""".split()  # noqa: SIM905
SIGNS = dict(zip(_TABLE[::2], _TABLE[1::2], strict=True))
