"""The API server: the one way in. It decodes, defaults, admits, validates and stores."""
