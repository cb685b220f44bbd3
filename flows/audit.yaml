description: Compare the plan with the code, fix small drift, and ask about large drift.
internal: true
steps:
  facts:
    run: taskbus step audit-facts
    read_only: true
    outcomes: { gathered: judge, nothing: end }

  judge:
    mode: auditor
    read_only: true
    next: sort

  # The task ends when its fix tasks have, and each choice is made.
  sort:
    run: taskbus step audit-sort
    read_only: true
    outcomes: { drift: end, none: end }
