"""Search by meaning. Only `model` and `vectors` import the optional libraries."""
