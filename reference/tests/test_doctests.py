import doctest
import pkgutil
from importlib import import_module

import pytest

import lrparity_reference

MODULES = [module.name for module in pkgutil.iter_modules(lrparity_reference.__path__)]


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_in_the_docstrings(name):
    failed, attempted = doctest.testmod(import_module(f"lrparity_reference.{name}"))
    assert attempted
    assert not failed
