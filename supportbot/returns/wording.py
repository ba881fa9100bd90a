"""Whether an answer's text says what its decision says. A text that is unclear does not."""

import re

from .policy import Answer

NEGATION = r"(?:\bnot|n't|\bcannot|\bunable|\bno longer|\bnever)"
REFUSES = re.compile(
    rf"{NEGATION}\b[^.,;:?]{{0,30}}\b(?:return|refund|eligible|accept|qualify|within|possible)"
    r"|\bineligible|\btoo late|\b(?:expired|passed|closed|exceed)|^no\b"
)
ACCEPTS = re.compile(
    r"\b(?:you|it|items?) (?:can|may) (?:still )?(?:be )?(?:return|send)"
    r"|\b(?:are|is|'re|'s) (?:still )?(?:eligible|accepted)|^yes\b"
)
ASKS = r"(?:\b(?:please|tell me|let me know)\b[^.?]*(?:{0})|(?:{0})[^.?]*\?)"
ASKS_DAYS = re.compile(ASKS.format(r"how (?:many days|long)|\bwhen\b|\bdate\b"))
ASKS_MEMBERSHIP = re.compile(ASKS.format("premium|member"))


def stated_decisions(text: str) -> set[str]:
    text = text.strip().lower().replace("’", "'")
    patterns = {
        "eligible": ACCEPTS,
        "ineligible": REFUSES,
        "ask_days": ASKS_DAYS,
        "ask_membership": ASKS_MEMBERSHIP,
    }
    return {decision for decision, pattern in patterns.items() if pattern.search(text)}


def text_agrees(answer: Answer) -> bool:
    expected = set() if answer.decision == "no_context" else {answer.decision}
    return bool(answer.text.strip()) and stated_decisions(answer.text) == expected
