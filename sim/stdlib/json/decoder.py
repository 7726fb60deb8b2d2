# runtimes: ON_CPYTHON
from ._decoder import JSONDecodeError as JSONDecodeError
from ._decoder import JSONDecoder as JSONDecoder
