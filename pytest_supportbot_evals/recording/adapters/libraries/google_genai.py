from ....core.internals import keep_genai_on_httpx as install  # noqa: F401
