"""`project merge` and `project rename`, which is a merge into a name that nothing has.

The server saves the request, stops serving, carries it out and serves again, so that nothing else
writes meanwhile. Every step can be repeated, and one that was cut short ends at the next start.
"""
