"""The API's answers as JSON, a module for each topic. The server and its clients share them.

Fields are public: one may be added, but none may go or change its meaning. Times are ISO 8601.
"""
