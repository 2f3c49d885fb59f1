"""When a search saves its file, and where the soups go if it cannot."""

import os
import tempfile
import time
from contextlib import suppress

from . import _native
from ._errors import Error

# The wait between saves is at least so many times as long as a save takes.
WAIT_PER_SAVE = 20


class Checkpoint:
    """Keeps `total` in the file at `path`, having first added to it what the file holds."""

    def __init__(self, path: str, total: _native.Census) -> None:
        # Another thread or a callback may change the working directory during a long search.
        self._path, self._total = os.path.abspath(path), total
        self._file = _native.CensusFile(self._path, total)
        self._saved_soups: int | None = None
        self._due = time.monotonic()

    def save_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self._save()

    def close(self) -> None:
        """Saves for the last time, elsewhere if need be, since an error returns no census."""
        try:
            self._save()
        except (Error, OSError) as error:
            spare = self._save_elsewhere()
            if spare is not None:
                rescue = f"the soups of this search were saved to {spare} instead"
                if isinstance(error, OSError) and error.strerror:
                    error.strerror += f"; {rescue}"
                else:
                    error.args = (f"{error}; {rescue}",)
            raise

    def _save(self) -> None:
        soups, start = self._total.soups(), time.monotonic()
        if soups == self._saved_soups:
            return
        self._file.save(self._total)
        end = time.monotonic()
        self._saved_soups, self._due = soups, end + WAIT_PER_SAVE * (end - start)

    def _save_elsewhere(self) -> str | None:
        """Saves under a new name beside the file, or else in the temporary folder."""
        folder, name = os.path.split(self._path)
        for place in (folder, None):
            with suppress(OSError):
                handle, spare = tempfile.mkstemp(".json", name.partition(".")[0] + "-", place)
                os.close(handle)
                try:
                    self._total.save(spare)
                except OSError:
                    os.remove(spare)
                    raise
                return spare
        return None
