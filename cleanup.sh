#!/usr/bin/env bash
# Runs once on each member when the job ends, however it ends.
rm -f model.joblib
