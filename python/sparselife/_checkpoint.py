"""Saves the progress of a soup search to a file, or to a fallback file if the final save fails."""

import os
import tempfile
import time
from contextlib import suppress

from . import _native
from ._errors import Error

# After a save, the next one waits for at least this multiple of the time that the save took.
SAVE_INTERVAL_FACTOR = 20


class Checkpoint:
    """Periodically saves `total`, the census of all soups searched so far, to the file at `path`.

    The constructor first merges into `total` any soups that the file already holds.
    """

    def __init__(self, path: str, total: _native.Census) -> None:
        # Another thread or a callback may change the working directory during a long search.
        self._path = os.path.abspath(path)
        self._total = total
        self._file = _native.CensusFile(self._path, total)
        self._saved_soups: int | None = None
        self._next_save_time = time.monotonic()

    def save_if_due(self) -> None:
        if time.monotonic() >= self._next_save_time:
            self._save()

    def close(self) -> None:
        """Saves for the last time.

        If that fails, the search raises the error and returns no census. So that its work is not
        lost, the census is saved to a fallback file, which the error message names.
        """
        try:
            self._save()
        except (Error, OSError) as error:
            fallback_path = self._save_elsewhere()
            if fallback_path is not None:
                note = f"the soups of this search were saved to {fallback_path} instead"
                # An `OSError` builds its message from `strerror`, and other errors from `args`.
                if isinstance(error, OSError) and error.strerror:
                    error.strerror += f"; {note}"
                else:
                    error.args = (f"{error}; {note}",)
            raise

    def _save(self) -> None:
        soups = self._total.soups()
        start = time.monotonic()
        if soups == self._saved_soups:
            return
        self._file.save(self._total)
        end = time.monotonic()
        self._saved_soups = soups
        self._next_save_time = end + SAVE_INTERVAL_FACTOR * (end - start)

    def _save_elsewhere(self) -> str | None:
        """Saves under a new name in the file's folder, or else in the temporary folder.

        Returns the new path, or None if both attempts fail.
        """
        folder, name = os.path.split(self._path)
        prefix = name.partition(".")[0] + "-"
        # None selects the temporary folder.
        for candidate in (folder, None):
            with suppress(OSError):
                handle, fallback_path = tempfile.mkstemp(".json", prefix, dir=candidate)
                os.close(handle)
                try:
                    self._total.save(fallback_path)
                except OSError:
                    os.remove(fallback_path)
                    raise
                return fallback_path
        return None
