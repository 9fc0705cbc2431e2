"""Hooks that PyInstaller finds through an entry point, so that a game freezes with no options."""

from pathlib import Path


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]
