"""Noting the OpenTelemetry spans that an application starts during a row.

No global provider is set, so the application can still set its own, with its own exporter.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...scope import current
from ..patching import Patches


def install(trace: Any, patches: Patches) -> None:
    patches.wrap(trace.NoOpTracer, "start_span", start_without_provider)
    patches.wrap(trace.NoOpTracer, "start_as_current_span", enter_without_provider)


def install_sdk(sdk: Any, patches: Patches) -> None:
    patches.wrap(sdk.Tracer, "start_span", start)


def start_without_provider(
    original: Callable[..., Any], tracer: Any, /, *args: Any, **kwargs: Any
) -> Any:
    if (scope := current()) and not scope.models_only:
        from ..row_span import RowSpan

        return start(RowSpan, *args, **kwargs)
    return original(tracer, *args, **kwargs)


def enter_without_provider(
    original: Callable[..., Any], tracer: Any, /, *args: Any, **kwargs: Any
) -> Any:
    """Older releases of the API do not call `start_span` here."""
    if (scope := current()) and not scope.models_only:
        from ..row_span import as_current_span

        return as_current_span(tracer.start_span, *args, **kwargs)
    return original(tracer, *args, **kwargs)


def start(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    span = original(*args, **kwargs)
    if (scope := current()) and not scope.models_only and span.is_recording():
        scope.session.timeline.app_spans[span.get_span_context().span_id] = span
    return span
