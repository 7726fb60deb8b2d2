# runtimes: ON_CPYTHON
from .testing import fixture as fixture
