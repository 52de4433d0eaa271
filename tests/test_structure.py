"""The source keeps the conventions that let a newcomer find their way: see docs/architecture.md."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import truepca

ROOT = Path(truepca.__file__).parent
TREES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): (path, ast.parse(text))
    for path in ROOT.rglob("*.py")
    for text in [path.read_text(encoding="utf-8")]
}
CLASSES = [node for _, tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef)]


def repeated(names):
    return sorted(name for name, times in Counter(names).items() if times > 1)


def imported_by(module):
    """Return the modules that one imports anywhere, inside functions and for type checking too."""
    found = set()
    for node in ast.walk(TREES[module][1]):
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            found |= {name if name in TREES else node.module for name in names}
        elif isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
    return found & TREES.keys() - {module}


def test_no_two_files_share_a_name():
    assert repeated(path.name for path, _ in TREES.values() if path.name != "__init__.py") == []


def test_no_two_classes_share_a_name():
    assert repeated(node.name for node in CLASSES) == []


def test_every_file_and_class_says_what_it_is():
    assert [name for name, (_, tree) in TREES.items() if not ast.get_docstring(tree)] == []
    assert [node.name for node in CLASSES if not ast.get_docstring(node)] == []


def test_no_files_import_each_other_in_a_circle():
    order = TopologicalSorter({module: imported_by(module) for module in TREES}).static_order()  # A circle raises.
    assert set(order) == TREES.keys()
