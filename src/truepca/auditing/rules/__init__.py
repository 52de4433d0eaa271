"""The mistakes that an audit can name. A rule holds its code, its words and the replay that makes the mistake."""

from truepca.auditing.rules import anywhere, loadings, matrix, order, proportions, scores, solving, table
from truepca.auditing.trial import Mistake

_MODULES = {
    "The matrix": (matrix, table),
    "The decomposition": (order, loadings, solving),
    "The proportions": (proportions,),
    "The scores": (scores,),
    "Anywhere": (anywhere,),
}
GROUPS: dict[str, list[Mistake]] = {
    title: [rule for module in modules for rule in vars(module).values() if isinstance(rule, Mistake)]
    for title, modules in _MODULES.items()
}
RULES = {rule.code: rule for group in GROUPS.values() for rule in group}
