"""The ways an ask can fail that are not the handler's own doing."""


class ActorError(Exception):
    """The actor gave no answer."""


class ActorStopped(ActorError):
    """The actor stopped before it took the message, so sending it elsewhere is safe."""


class ActorDied(ActorError):
    """The actor ended while it held the message, or has died too often to be restarted."""


class RankViolation(ActorError):
    """An actor asked one of its own rank or above, which could deadlock."""
