"""Tracebacks and messages name the user's home folder, and the page is made to be passed on."""

import re
from pathlib import Path
from urllib.parse import quote_plus


def without_home(text: str) -> str:
    """Never for inputs and answers, which must stay as they were."""
    if not text:
        return text
    home = Path.home()
    for spelling in {str(home), quote_plus(str(home))} if home.name else ():
        if spelling in text:
            text = re.sub(rf"(?<![\w.]){re.escape(spelling)}(?![\w-])", "~", text)
    return text
