"""Errors whose message is written for the user, and is shown without a traceback."""


class EvalError(Exception):
    """There is no answer to grade. `reason` is the label that such rows are grouped by."""

    reason = "eval error"

    def __init__(self, message: str, *, reason: str | None = None) -> None:
        super().__init__(message)
        self.reason = reason or self.reason


class DatasetError(EvalError):
    reason = "bad dataset"


class StoredFileError(EvalError):
    """A cassette, baseline or run record cannot be read or written."""

    reason = "unusable file"


class ScoreError(EvalError):
    """A scorer was given something that it cannot grade."""

    reason = "invalid score"


class JudgeError(EvalError):
    reason = "judge error"


class ModelError(EvalError):
    reason = "provider error"


class FatalModelError(ModelError):
    """No later call can succeed either (no key, no such model), so the run stops."""


class SchemaMismatch(AssertionError):
    """The model answered, but not in the shape asked for: a miss, not an error."""

    def __init__(self, message: str, *, reason: str, text: str) -> None:
        super().__init__(message)
        self.reason = reason
        self.text = text


class Blocked(BaseException):
    """A call was not allowed out: it is not recorded, the budget is spent or the run stopped.

    Not an `Exception`, so that SDKs do not retry it and applications do not swallow it.
    """

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.reason = reason
