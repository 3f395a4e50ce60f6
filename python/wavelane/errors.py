"""What Wavelane raises. Each exception's text is a complete message, with source lines where there are any."""

import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class SourceRange:
    """From its first byte to just past its last. Lines and columns count from 1."""

    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True)
class Diagnostic:
    """A message about a place in a shader. `text` adds the source line, with `range` underlined."""

    severity: str
    message: str
    file: str
    line: int
    column: int
    text: str
    kind: str
    range: SourceRange | None


@dataclass(frozen=True)
class Finding(Diagnostic):
    """A race, a bad access or a failed assertion, and how often it happened."""

    count: int


class Error(Exception):
    """The base of the others."""


class InputError(Error, ValueError):
    """A bad shader, file or argument."""


class CompileError(InputError):
    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)


class DeviceError(Error, RuntimeError):
    """A device is missing, lacks a feature, or failed."""


class Cancelled(Error):
    """A dispatch was stopped. The device still works; what the dispatch wrote is incomplete."""


class FindingError(Error):
    def __init__(self, message: str, findings: Sequence[Finding] = ()) -> None:
        super().__init__(message)
        self.findings = list(findings)


class ShaderWarning(UserWarning):
    """From the compiler or the checker."""

    def __init__(self, message: str, diagnostic: Diagnostic | None = None) -> None:
        super().__init__(message)
        self.diagnostic = diagnostic


def _deliver(printed: str, findings: list[Finding]) -> None:
    """The extension calls this after a dispatch that has something to say."""
    sys.stdout.write(printed)
    errors = [finding for finding in findings if finding.severity == "error"]
    if errors:
        raise FindingError("".join(error.text for error in errors).rstrip(), errors)
    for finding in findings:
        if finding.severity == "warning":
            warnings.warn(ShaderWarning(finding.text.rstrip(), finding), stacklevel=2)
