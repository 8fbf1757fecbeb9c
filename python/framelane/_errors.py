"""The exceptions, which the native module raises too."""


class Error(RuntimeError):
    """A failure. Its message is the command's: it names the cause and, where there is one, the fix."""

    __module__ = "framelane"


class UsageError(Error, ValueError):
    """An option, chain or argument is wrong, so the same call can never succeed."""

    __module__ = "framelane"
