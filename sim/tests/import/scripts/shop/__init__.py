from .till import Till

__all__ = ["Till"]
print("shop imported")
