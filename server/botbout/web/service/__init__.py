"""All that a visitor can do, for both the pages and the API. Every call blocks.

Each function takes the `Visit`, and asks it for whatever needs a permission.
"""
