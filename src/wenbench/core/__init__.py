"""What every part uses: errors, wording, files, storage, progress and threads."""
