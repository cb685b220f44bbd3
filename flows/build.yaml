description: >-
  Tests first, then the code by the task's mode, then the docs, each with a critic. For a substantial feature that
  must be right, in a project that has tests. Eleven steps when all goes well, so it is the dearest flow.
subtasks: false

# Each critic has the same three outcomes. `critical` always goes back, and the user decides if it keeps
# coming. `changes` goes back once. Whatever is not sent back stays in the task's findings.
steps:
  tests:
    mode: test-author
    prompt: >-
      The code comes after you, so your new tests should fail for now, and for the right reason. If a critic has
      sent them back, fix its critical and major findings.
    next: review-tests

  review-tests:
    mode: test-critic
    prompt: |
      The code is not written yet, so failing tests are expected.
      - `approved`: only minor findings, or major ones that another pass would not fix. They are recorded.
      - `changes`: a major finding that another pass by the test author would fix.
      - `critical`: a critical finding.
    outcomes: { approved: implement, changes: tests-once-more, critical: back-to-tests }

  tests-once-more: { max_visits: 1, next: tests, exhausted: implement }
  back-to-tests: { max_visits: 3, next: tests, exhausted: stuck }

  implement:
    mode: $suggested_mode
    prompt: >-
      Make the new tests pass without breaking the old ones. The tests are their author's: if one is wrong, leave it
      failing and say why in your `summary`, and it will go back to them. If the change was sent back, fix the
      critical and major findings or the failures shown. The docs come later.
    next: review-code

  review-code:
    mode: code-critic
    prompt: |
      The docs come later, so do not ask for them.
      - `approved`: only minor findings, or major ones that another pass would not fix. They are recorded.
      - `changes`: a major finding that another pass by the implementer would fix.
      - `critical`: a critical finding.
    outcomes: { approved: check, changes: code-once-more, critical: back-to-code }

  code-once-more: { max_visits: 1, next: implement, exhausted: check }
  back-to-code: { max_visits: 4, next: implement, exhausted: stuck }

  check:
    checks: all
    outcomes: { pass: mutation, fail: diagnose, flaky: mend-flaky, timeout: mend-timeout }

  diagnose:
    mode: test-critic
    tier: cheap
    prompt: |
      A check failed, and its output is above. This is not a review: find whose mistake it is, name the failing
      test and the cause in your `summary`, and give no findings. If several apply, choose the first.
      - `broken-tests`: a test is itself wrong. It cannot load, or it expects what the task does not ask for.
      - `regression`: something that passed before the change now fails, be it a test, the build or the linter.
      - `new-tests-fail`: the new tests are right, and the code does not satisfy them yet.
    outcomes: { new-tests-fail: back-to-code, regression: back-to-code, broken-tests: mend-tests }

  mend-tests:
    mode: test-author
    max_visits: 2
    prompt: The diagnosis above says that a test is itself wrong. Fix it so that it still proves its criterion.
    next: check
    exhausted: stuck

  mend-flaky:
    mode: flakiness-fixer
    max_visits: 2
    next: check
    exhausted: mutation

  mend-timeout:
    mode: fixer
    max_visits: 2
    prompt: >-
      A check ran out of time. Find what hangs or is slow, and fix that rather than the limit. Put a time limit on
      whatever you run to reproduce it.
    next: check
    exhausted: stuck

  # Skipped unless the config has a check named `mutation`. Give that check `on_demand: true`.
  mutation:
    checks: mutation
    outcomes: { pass: polish, skipped: polish, fail: kill-survivors, timeout: mend-timeout }

  # Some mutants change no behaviour and can never be killed, so survivors do not hold the task for good.
  kill-survivors:
    mode: test-author
    max_visits: 2
    prompt: >-
      The mutation check changed the code in the ways shown above, and no test noticed. Add assertions that would.
      Record a survivor that you cannot kill as a minor finding, with the reason.
    next: check
    exhausted: polish

  polish:
    mode: fixer
    max_visits: 1
    prompt: >-
      This is the one polish pass, over the files that this task changed. Remove debugging output, dead code and
      stale comments, fix misleading names, and run the project's formatter. Keep the behaviour as it is. If there
      is nothing to tidy, say so and change nothing.
    next: recheck
    exhausted: docs

  recheck:
    checks: all
    outcomes: { pass: docs, fail: diagnose, flaky: mend-flaky, timeout: mend-timeout }

  docs:
    mode: docu-crafter
    prompt: >-
      Bring the project's docs into line with this task's change. If it alters nothing that a reader of them would
      notice, say so and change nothing. If a critic has sent them back, fix its critical and major findings.
    next: review-docs

  review-docs:
    mode: doc-critic
    prompt: |
      - `approved`: only minor findings, or major ones that another pass would not fix. They are recorded.
      - `changes`: a major finding that another pass by the doc writer would fix.
      - `critical`: a critical finding.
    outcomes: { approved: self-review, changes: docs-once-more, critical: back-to-docs }

  docs-once-more: { max_visits: 1, next: docs, exhausted: self-review }
  back-to-docs: { max_visits: 3, next: docs, exhausted: stuck }

  # It may write, so that a refused landing comes back to a mode that can fix code, and not to the doc writer.
  self-review:
    mode: $suggested_mode
    prompt: |
      Read the whole change once, with tests, code and docs together, against each acceptance criterion. Look for
      what fell between the steps, such as a test weakened on the way. Change something only to fix a slip or a
      refused landing; report anything larger as a finding, so that a critic sees its repair. Your `summary`
      describes the whole change.
      - `approved`: only minor findings, or major ones that another pass would not fix. They are recorded.
      - `changes`: a major finding, such as an unmet criterion, that another pass would fix.
      - `critical`: a critical finding, such as wrong results, lost data or a security hole.
    outcomes: { approved: end, changes: all-once-more, critical: back-to-code }

  all-once-more: { max_visits: 1, next: implement, exhausted: end }

  stuck:
    ask: >-
      This task keeps coming back with a critical finding or a failing check, and nothing has landed. Should it go
      back to the code, the tests or the docs (your note goes with it), or be dropped?
    outcomes: { code: implement, tests: tests, docs: docs, drop: fail }
