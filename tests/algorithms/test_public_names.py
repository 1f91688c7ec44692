"""A name becomes public by being listed, never by lacking an underscore."""

import ast
import importlib
import inspect
import pkgutil

import pytest

from cyclelab import algorithms


def test_the_package_lists_and_describes_every_module():
    modules = [module.name for module in pkgutil.iter_modules(algorithms.__path__)]
    assert sorted(algorithms.__all__) == modules
    assert set(modules) <= set(algorithms.__doc__.replace(",", " ").split())


@pytest.mark.parametrize("name", algorithms.__all__)
def test_what_a_module_defines_is_listed_or_private(name):
    module = importlib.import_module(f"cyclelab.algorithms.{name}")
    defined = []
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined.append(node.name)
        elif isinstance(node, ast.Assign):
            defined += map(ast.unparse, node.targets)
        elif isinstance(node, ast.AnnAssign):
            defined.append(ast.unparse(node.target))
    assert sorted(module.__all__) == sorted(each for each in defined if not each.startswith("_"))
