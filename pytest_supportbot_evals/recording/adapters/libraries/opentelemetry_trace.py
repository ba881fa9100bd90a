"""Noting the OpenTelemetry spans that an application starts during a row.

No global provider is set, so the application can still set its own, with its own exporter.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from ...scope import current
from ..patching import Patches


def install(trace: Any, patches: Patches) -> None:
    patches.wrap(trace.NoOpTracer, "start_span", start_without_provider)


def install_sdk(sdk: Any, patches: Patches) -> None:
    patches.wrap(sdk.Tracer, "start_span", start)


@cache
def own_tracer() -> Any:
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.sampling import ALWAYS_ON

    provider = TracerProvider(ALWAYS_ON, Resource.get_empty(), shutdown_on_exit=False)
    return provider.get_tracer(__name__)


def start_without_provider(
    original: Callable[..., Any], tracer: Any, /, *args: Any, **kwargs: Any
) -> Any:
    # With OTEL_SDK_DISABLED our own tracer does nothing either.
    if (scope := current()) and not scope.models_only and tracer is not own_tracer():
        return own_tracer().start_span(*args, **kwargs)
    return original(tracer, *args, **kwargs)


def start(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    span = original(*args, **kwargs)
    if (scope := current()) and not scope.models_only and span.is_recording():
        scope.session.timeline.app_spans[span.get_span_context().span_id] = span
    return span
