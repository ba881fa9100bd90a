"""The size of reply past which a call is refused."""

MAX_REPLY_BYTES = 32 * 2**20
REPLY_TOO_LARGE = "the reply is over the limit of 32 MB. Ask for less in one call."
