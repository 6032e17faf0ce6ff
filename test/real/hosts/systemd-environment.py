"""Reads environment files with systemd's own parser, as EnvironmentFile= does.

  systemd-environment.py FILE...              prints each file's variables, as a JSON list
  systemd-environment.py FILE -- COMMAND...   runs the command with them
"""
import ctypes
import glob
import itertools
import json
import os
import sys

systemd = ctypes.CDLL(glob.glob("/usr/lib/*/systemd/libsystemd-shared-*.so")[0])


def variables(path):
    found = ctypes.POINTER(ctypes.c_char_p)()
    if systemd.load_env_file(None, path.encode(), ctypes.byref(found)) < 0:
        return {}
    systemd.strv_env_clean_with_callback(found, None, None)
    entries = itertools.takewhile(bool, found) if found else []
    return dict(entry.decode().split("=", 1) for entry in entries)


if "--" in sys.argv:
    os.execvpe(sys.argv[3], sys.argv[3:], {**os.environ, **variables(sys.argv[1])})
print(json.dumps([variables(path) for path in sys.argv[1:]]))
