description: Find dead code and stray agent notes, and offer to remove each.
internal: true
steps:
  # The task ends when each removal is rejected or has finished.
  find:
    run: taskbus step tidy-find
    read_only: true
    outcomes: { found: end, nothing: end, broken: fail }
