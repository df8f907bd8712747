"""The verbs. Each is a module whose docstring is its help, with add_arguments() and main()."""
