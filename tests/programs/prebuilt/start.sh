#!/bin/sh
# As a launch script: what it starts cannot be told from the file.
"$@"
