"""`python -m midcall.serving.trial MODULE` exits with 0 if the module can be imported."""

import sys
from importlib import import_module

from midcall.settings import SettingsError, load_settings
from midcall.toolbox.errors import DeclarationError

if __name__ == "__main__":
    try:
        load_settings()
        import_module(sys.argv[1])
    except (SettingsError, DeclarationError) as error:
        sys.exit(f"Error: {error}")
