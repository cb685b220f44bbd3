description: >-
  The default for coding tasks. The task's mode writes the change, the checks run, and a validator judges each
  acceptance criterion. Three steps when all goes well.
subtasks: true
steps:
  write:
    mode: $suggested_mode
    next: check

  check:
    checks: all
    overlap: true
    outcomes: { pass: validate, fail: checks-failed }

  # A change that stays red goes on to be refused at `end`. Unlike `fail`, a refusal brings in the
  # retries, a stronger tier and the supervisor, and the fixed change comes through `write` again.
  checks-failed: { max_visits: 2, next: write, exhausted: end }

  validate:
    mode: guardian-validator
    prompt: |
      Judge this task's own change. Choose the outcome:
      - `validated`: you have evidence for every acceptance criterion.
      - `failed`: at least one is unmet. Give a finding for each, since the coder works from them.
    outcomes: { validated: end, failed: criteria-unmet }

  criteria-unmet: { max_visits: 2, next: write, exhausted: follow-up }

  # What works lands as Done, not Validated, and the task finishes when its follow-ups have.
  follow-up:
    mode: guardian-validator
    must_plan: true
    prompt: |
      The coder has had three passes, and some criteria are still unmet. Give no verdict this time. Return
      `planned_subtasks`, one for each criterion that the last validation found unmet: that criterion as its
      `acceptance_criteria`, your evidence and what was already tried as its `context`, `coder-monk` as its
      `suggested_mode`, and `direct` as its `flow`, so that follow-ups do not breed follow-ups. Add a `verify`
      command wherever one can show the criterion to be met.
    next: end
