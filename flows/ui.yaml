description: >-
  For a task that changes what a page or screen looks like. As `validated`, and the validator also compares
  screenshots with the design, if the project has a screenshot command.
steps:
  write:
    mode: $suggested_mode
    prompt: Follow the design in .state/design/, if there is one, down to its tokens, its wording and each state.
    next: check

  check:
    checks: all
    outcomes: { pass: screenshots, fail: checks-failed }

  # A change that stays red is refused at `end`, which brings in the retries.
  checks-failed: { max_visits: 2, next: write, exhausted: end }

  screenshots:
    run: taskbus step screenshots
    changes_code: false
    outcomes: { taken: validate, skipped: validate, failed: again, none: stuck, fail: stuck }

  validate:
    mode: guardian-validator
    tier: standard
    prompt: |
      Judge this task's own change. Open each image that the latest screenshots step lists, and compare it with the
      design in .state/design/: what is on the page and in what order, the layout, the tokens and the wording. Look
      also for what code does not show, such as text that is cut off or overlaps. If there are no images, or you cannot
      view them, say so in your `summary` and judge from the code. Choose the outcome:
      - `validated`: you have evidence for every acceptance criterion, and the pages match the design.
      - `failed`: a criterion is unmet or a page differs. Give a finding for each, naming the image and the place in it.
    outcomes: { validated: end, failed: again }

  again: { max_visits: 2, next: write, exhausted: stuck }

  stuck:
    ask: >-
      This change has not been shown to match its design, and nothing has landed. Should it be tried again (your note
      goes with it), land as it is, or be dropped?
    outcomes: { again: write, land: end, drop: fail }
