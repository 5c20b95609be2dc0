from collections.abc import Sequence

__version__: str

class Refused(Exception): ...  # noqa: N818

class Defence:
    def __init__(self, options: str) -> None: ...
    def call(self, words: Sequence[str]) -> str: ...

def run(own: Sequence[str], arguments: Sequence[str]) -> int: ...
