from .stateful import StatefulBot
from .weak import WeakBot

BOTS: dict[str, type[WeakBot | StatefulBot]] = {"weak": WeakBot, "stateful": StatefulBot}
