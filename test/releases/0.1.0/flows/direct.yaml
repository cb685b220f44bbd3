description: One mode does the task, and the checks run before it lands. For a small, clear change.
steps:
  work:
    mode: $suggested_mode
    show_edits: true
