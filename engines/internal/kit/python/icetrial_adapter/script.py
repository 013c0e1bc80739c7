"""Runs Python source and keeps it, so that the statement reported is the very code that ran."""

import inspect
from collections.abc import Callable
from typing import Any


class Unsupported(Exception):
    """The adapter cannot ask this of the engine, which may well have the call."""


class Lacks(Unsupported):
    """The engine itself has no way to say this."""


class Refused(Exception):
    """The engine raised an error."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


# Raised by the statement itself rather than inside a library, these mean that it is badly written.
_MISTAKES = (NameError, AttributeError, TypeError, LookupError)
# A package that the recipe left out, or a catalog that is down, says nothing about the engine.
_OUR_SETUP = ("ImportError", "ModuleNotFoundError", "NotInstalledError", "ConnectionError")


class Script:
    """The code of one request. Names and values enter it only through repr()."""

    def __init__(self, announce: Callable[[str], None]) -> None:
        self._announce = announce
        self.scope: dict[str, Any] = {}
        self._lines: list[str] = []

    def text(self) -> str:
        return "\n".join(self._lines)

    def note(self, line: str) -> None:
        """Report a line without running it."""
        self._lines.append(line)
        self._announce(line)

    def prepare(self, source: str) -> None:
        """Run code that is ours, such as building input. An error is the adapter's fault."""
        self.note(source)
        exec(source, self.scope)

    def call(self, source: str) -> None:
        """Run code that calls the engine. An error that the engine raises is its refusal."""
        self.note(source)
        code = compile(source, "<statement>", "exec")
        try:
            exec(code, self.scope)
        except BaseException as error:  # A panic in a Rust library is not an Exception.
            if isinstance(error, _MISTAKES) and inspect.trace(0)[-1].filename == "<statement>":
                raise
            if type(error).__name__ in _OUR_SETUP:
                raise
            raise Refused(type(error).__name__, str(error)) from error

    def needs(self, owner: str, name: str, *parameters: str) -> None:
        """Give up unless this version of the library has the function or class, and it takes the parameters."""
        found = getattr(eval(owner, self.scope), name, None)
        if found is None:
            raise Lacks(f"this version has no {name}")
        for parameter in parameters:
            if parameter not in inspect.signature(found).parameters:
                raise Lacks(f"in this version, {name} takes no {parameter}")
