"""pytest-recording puts a class of its own in place of pycurl's, and so in place of ours."""

from .curl_cffi_curl import install as install
