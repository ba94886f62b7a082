from midcall.toolbox.call import Invocation


def say(call, tool, **arguments):
    """Ask as a platform does, with time to read ahead afterwards."""
    engine = call._engine
    engine.deployment.clock.advance(1)
    (reply,) = engine.answer([Invocation(call.line, tool, arguments)], goes_on=True)
    engine.deployment.rest(10)
    engine.deployment.store.database.flush()
    return reply
