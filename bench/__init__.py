"""Times each feature through the command line and the page, beside the Python that a user would write."""
