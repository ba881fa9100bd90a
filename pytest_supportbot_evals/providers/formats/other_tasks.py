"""Calls to a model that can hold no tool call: images, speech, reranking and counting tokens."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..fields import Json, count, section
from ..reply import Reply, Tokens
from ..wire_format import UNNAMED, WireFormat, billed


class OtherTask(WireFormat):
    name = "other task"
    path = (
        "/images/generations|/audio/speech|/moderations|/rerank|/ocr|/v1/generate|/v1(?:beta)?/decisions"
        "|/models/((?:imagen|veo)[^/:]*):predict(?:LongRunning)?|/model/(.*rerank.*)/invoke"
    )
    turn_keys = ("prompt", "input", "query")

    def read_response(self, body: Any, lines: Sequence[str], *, closed_early: bool) -> Reply:
        usage = section(body, "usage")
        tokens = Tokens(count(usage, "input_tokens"), count(usage, "output_tokens"))
        body = body if isinstance(body, dict) else {}
        return Reply(usage=tokens, cost=billed(body), body=body, usage_flavors=("images", "ocr"))


class Upload(OtherTask):
    """Its request is a multipart form, which we do not look into for the model's name."""

    path = "/audio/(?:transcriptions|translations)|/images/(?:edits|variations)"

    def model(self, in_path: str | None, body: Json) -> str | None:
        return super().model(in_path, body) or UNNAMED


class TokenCount(WireFormat):
    """No provider charges for it."""

    name = "token count"
    path = (
        "/count_tokens|/responses/input_tokens|/(?:de)?tokenize|/models/count-tokens:rawPredict"
        "|/models/([^/:]+):(?:count|compute)Tokens|/model/(.+)/count-tokens"
    )

    def read_response(self, body: Any, lines: Sequence[str], *, closed_early: bool) -> Reply:
        return Reply(usage=Tokens(0, 0), cost=0)
