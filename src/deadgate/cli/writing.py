"""Replaces a file whole or not at all."""

import contextlib
import os
import shutil
import tempfile


def write_atomically(path: str, data: bytes) -> None:
    path = os.path.realpath(path)
    if os.path.exists(path) and not os.path.isfile(path):  # such as /dev/stdout
        with open(path, "wb") as device:
            device.write(data)
        return
    descriptor, temporary = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".deadgate-")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        open(path, "ab").close()  # refuses a read-only file, and gives a new one the usual mode
        shutil.copymode(path, temporary)
        os.replace(temporary, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(temporary)
