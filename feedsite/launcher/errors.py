class LaunchError(Exception):
    """Why the site cannot start, in one line for the person who ran the command."""
