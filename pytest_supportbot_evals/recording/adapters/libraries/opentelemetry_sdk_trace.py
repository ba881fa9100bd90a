from .opentelemetry_trace import install_sdk as install  # noqa: F401
