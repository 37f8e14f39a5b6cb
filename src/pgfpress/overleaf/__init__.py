"""Sync with Overleaf's git bridge, or with any git remote.

Authored files travel both ways and are merged. Generated files only go up, and a manifest in the
remote says what was sent. All git work happens in a private mirror, never in the user's repository.
"""
