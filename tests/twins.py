import atexit

from midcall import create_app


def twin_of(bench, box):
    """Another process's app, with only the files in common. It closes before they are deleted."""
    app = create_app(box, bench.deployment.settings, bench.deployment.clock)
    deployment, close = app.extensions["midcall"].deployment, bench.close
    atexit.unregister(deployment.close)
    bench.close = lambda: (deployment.close(timeout_s=0.2), close())
    return app
