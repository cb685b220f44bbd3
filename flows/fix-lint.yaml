description: The detour for a task that is blocked on lint. The check's `fix` command goes first, since it costs nothing.
internal: true
steps:
  # `skipped`: the config has no check named `lint`, so there is no command to try.
  fix-command:
    checks: lint
    outcomes: { pass: end, fail: fix, skipped: fix }

  fix:
    mode: fixer
    prompt: Fix the lint errors that block this task. The task's own mode takes up the rest afterwards.
    next: end
