"""Becomes the handler's module when the handler's file name cannot be imported, such as ``model.v2.py``.

Being a real module, it lets the children of ``multiprocessing`` import the handler's functions too.
"""

import os as _os
from importlib.machinery import SourceFileLoader as _SourceFileLoader

__file__ = _os.environ["JETSNAKE_HANDLER_FILE"]
exec(_SourceFileLoader(__name__, __file__).get_code(__name__) or "")
