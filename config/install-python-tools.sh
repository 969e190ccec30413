#!/usr/bin/env bash
# Makes the virtual environment named by $1 and installs python-tools.txt into it, once per change of that list.
set -euo pipefail
venv=$1
wanted=$(dirname "$0")/python-tools.txt
if ! cmp -s "$wanted" "$venv/installed.txt"; then
    python3 -m venv "$venv"
    "$venv/bin/python" -m pip install --quiet -r "$wanted"
    cp "$wanted" "$venv/installed.txt"
fi
