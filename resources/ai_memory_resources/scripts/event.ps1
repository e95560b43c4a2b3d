# Written by ai-memory setup, which overwrites it.
__COMMAND__ @args
