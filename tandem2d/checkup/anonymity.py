"""Takes paths, and the names of the user and the machine, out of a text that is to be published."""

import contextlib
import getpass
import os
import platform
import re
import sys

# A path starts a word, unlike the slashes of "GeForce/PCIe/SSE2". Its folders may have spaces and apostrophes.
_START = r"""(?:file:/+|[A-Za-z]:[\\/]|\\\\|(?:~|\.\.?)?/(?=\S))"""
_PATH = re.compile(rf"""(?<=(["'])){_START}.*?(?=\1(?!\w))|(?<![\w/]){_START}(?:[^\\/\n:"]*[\\/])*[^\s:"',)]*""")
# The last part of such a path says what failed, and nothing of its owner.
_CODE_FILE = re.compile(r"[\w.+-]+\.(py|pyd|dll|dylib|so[.\d]*)$")


def _own_folders() -> list[str]:
    """Spaces in the last part of a path are told from those after it only if the path is known."""
    folders = [os.path.expanduser("~"), sys.prefix]
    with contextlib.suppress(OSError):
        folders.append(os.getcwd())
    return sorted((folder for folder in folders if " " in folder), key=len, reverse=True)


def _own_names() -> list[str]:
    names = [os.path.basename(os.path.expanduser("~")), platform.node()]
    with contextlib.suppress(OSError, KeyError, ImportError):  # a container's user may have none
        names.append(getpass.getuser())
    return sorted(filter(None, names), key=len, reverse=True)


def anonymous(text: str) -> str:
    for folder in _own_folders():
        text = text.replace(folder, folder.replace(" ", "_"))
    text = _PATH.sub(lambda path: file[0] if (file := _CODE_FILE.search(path[0])) else "<path>", text)
    for name in _own_names():
        text = re.sub(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", "<name>", text, flags=re.IGNORECASE)
    return text
