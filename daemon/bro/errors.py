"""The errors that reach a person. Anything else is a bug."""

import difflib
from collections.abc import Iterable

# What a feature's code may raise without stopping BRO. Libraries such as argparse call `sys.exit`.
FEATURE_FAULTS = (Exception, SystemExit)


class BroError(Exception):
    """A failure whose message names its cause and can be shown as it is."""

    exit_code = 1


class InputError(BroError):
    """The input is wrong, and nothing was changed."""

    exit_code = 2


class Refusal(InputError):
    """Bad input, named by a key of the language files, so that it is read in any language."""

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.key = key
        self.values = values


class Cause(str):
    """Why a service fails, in English. The `[causes]` of the core's language files translate it."""

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> "Cause":
        cause = super().__new__(cls, template.format_map(values))
        cause.template, cause.values = template, values
        return cause


SWITCHED_OFF = Cause("switched off in the settings")


class Unavailable(BroError):
    """An optional service cannot be used: switched `off` by a setting, or failing."""

    def __init__(self, service: str, reason: str, *, off: bool = False) -> None:
        super().__init__(f"{service}: {reason}")
        self.service = service
        self.reason = reason
        self.off = off


class StorageError(BroError):
    """The state cannot be read or written."""


def nearest(word: str, known: Iterable[str], *, closeness: float = 0.6) -> str | None:
    """The `known` spelling that `word` is probably a slip for, at a `closeness` of 0 to 1."""
    return next(iter(difflib.get_close_matches(word, list(known), n=1, cutoff=closeness)), None)


def first_cause(failure: BaseException) -> BaseException:
    """The error that task groups have wrapped."""
    while isinstance(failure, BaseExceptionGroup):
        failure = failure.exceptions[0]
    return failure
