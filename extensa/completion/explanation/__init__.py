"""Why a membership has its degree: the axiom that rules, or the evidence, in sentences."""
