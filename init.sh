#!/usr/bin/env bash
# Runs once on each member, in its copy of this project, with the virtual environment active.
set -euo pipefail

# JETSNAKE_CACHE outlives the job, so only the first start of this project on a member fits the model.
kept=${JETSNAKE_CACHE:-.}/fitted.joblib
if [ ! -f "$kept" ]; then
    python python-handlers/train.py
    # Another job may be looking, so the file gets its name only when it is whole.
    cp model.joblib "$kept.$$" && mv "$kept.$$" "$kept"
fi
cp "$kept" model.joblib
