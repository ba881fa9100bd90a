from .httpx import install as install
