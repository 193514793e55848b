"""The site's pages. Their routes only read forms, call the service and choose a template."""
