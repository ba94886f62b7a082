"""`python -m midcall.serving.trial MODULE` exits with 0 if the module can be imported."""

import sys
import traceback
from importlib import import_module
from pathlib import Path

from midcall.settings import SettingsError, load_settings
from midcall.toolbox.errors import DeclarationError


def why_not_loaded(error: Exception) -> str:
    """The cause and, of its traceback, only the deployment's own files."""
    if isinstance(error, SettingsError | DeclarationError):
        return str(error)
    own = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).is_relative_to(Path.cwd()) and "site-packages" not in frame.filename
    ]
    lines = [*traceback.format_list(own), *traceback.format_exception_only(error)]
    return f"The code does not load.\n{''.join(lines).rstrip()}"


if __name__ == "__main__":
    try:
        load_settings()
        import_module(sys.argv[1])
    except Exception as error:
        sys.exit(f"Error: {why_not_loaded(error)}")
