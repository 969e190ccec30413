#!/usr/bin/env bash
# Runs once on each member, in its copy of this project, with the virtual environment active.
set -euo pipefail
python python-handlers/train.py
