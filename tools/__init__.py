"""What the agent can do. Every file in this folder is loaded: add one, or delete one."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from midcall import Toolbox

box = Toolbox(wording=Path(__file__).parent / "wording")

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
