#!/bin/sh
# Written by ai-memory setup, which overwrites it.
exec __COMMAND__ "$@"
