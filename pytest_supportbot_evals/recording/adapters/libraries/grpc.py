"""gRPC connects in C, where the network guard does not see it, so each call is checked."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from ...scope import watching
from ..network_guard import check_in
from ..patching import Patches

CALL_KINDS = ("unary_unary", "unary_stream", "stream_unary", "stream_stream")
TARGET = re.compile(r"(?:dns:(?://[^/]*/)?|ipv[46]:|unix:(?://)?)?\[?(.*?)\]?(?::(\d+))?")


def install(grpc: Any, patches: Patches) -> None:
    for module in (grpc, grpc.aio):
        patches.wrap(module, "insecure_channel", open_channel)
        patches.wrap(module, "secure_channel", open_channel)


def open_channel(original: Callable[..., Any], target: str, *args: Any, **kwargs: Any) -> Any:
    channel = original(target, *args, **kwargs)
    parts = TARGET.fullmatch(target)
    assert parts is not None
    host, port = parts[1], None if parts[1].startswith("/") else int(parts[2] or 443)

    def checked_method(make: Callable[..., Any], method: str, *args: Any, **kwargs: Any) -> Any:
        made = make(method, *args, **kwargs)
        if "opentelemetry" in method:  # a trace upload, whose thread belongs to no row
            return made

        class Checked(type(made)):  # type: ignore[misc]
            __slots__ = ()

        for name in ("__call__", "with_call", "future"):
            if hasattr(made, name):
                Patches().wrap(Checked, name, checked_call)
        made.__class__ = Checked
        return made

    def checked_call(call: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if scope := watching():
            from ...advice import serves_a_model

            if not scope.models_only or serves_a_model(scope.session, host, port):
                check_in(scope, host, port)
        return call(*args, **kwargs)

    for kind in CALL_KINDS:
        Patches().wrap(channel, kind, checked_method)
    return channel
