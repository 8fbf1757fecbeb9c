"""Loads the native module, and says which package to install if a library is missing."""

import os
import re


def _debian_package(library: str, version: str) -> str:
    return library + {"libpugixml": f"{version}v5"}.get(library, version)


try:
    import framelane._native as native
except ImportError as error:
    missing = re.match(r"(lib[\w+-]+)\.so\.([\d.]+): cannot open", str(error))
    if missing is None:
        raise
    raise ImportError(
        f"Framelane needs the system's {missing[1]}.so.{missing[2]}. On Debian or Ubuntu, install the package "
        f"{_debian_package(missing[1], missing[2])}. If there is none, build Framelane on this machine."
    ) from error

__all__ = ["native"]
native.set_program(os.fsencode(os.path.join(os.path.dirname(native.__file__), "bin", "framelane")))
