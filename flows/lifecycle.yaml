description: >-
  A whole feature from requirements to deployment, in seven gated phases. It stops for the user's approval of the
  design and of the deploy, so pick it only when asked to.
internal: true

# This task writes only artifacts. Every change to the code is a subtask, so that what the gate judges and what is
# deployed is what has landed. `taskbus step` needs no model, and `fail` there means that the step itself broke.
steps:
  specify:
    phase: signal
    mode: requirements-analyst
    read_only: true
    artifact: .state/specs/{task}.md
    prompt: Write the spec as your `summary`. If it was sent back, give all of it again, with what it lacked.
    next: signal-gate

  signal-gate:
    run: taskbus step gate signal
    read_only: true
    outcomes: { met: decide, lacking: specify-again, fail: signal-stuck }

  specify-again: { max_visits: 2, next: specify, exhausted: signal-stuck }

  signal-stuck:
    ask: The spec does not pass its gate. Should it be written again (your note goes with it), or the task be dropped?
    outcomes: { again: specify, drop: fail }

  decide:
    phase: plan
    mode: options-analyst
    read_only: true
    artifact: .state/design/{task}-decision.md
    prompt: |
      Nobody is blocked: choose how to build what the spec asks for (its full text is in .state/specs/). Your
      `summary` is the decision record, in Markdown with these headings:
      - `## Decision`: what is chosen, and why.
      - `## Options`: a list of at least two that you weighed, with the cost and the risk of each.
      - `## Consequences`: what gets easier, what gets harder, and what would make you choose again.
      If it was sent back, give all of it again, with the findings or the user's note dealt with.
    next: interfaces

  interfaces:
    mode: solution-architect
    read_only: true
    artifact: .state/design/{task}-interfaces.md
    prompt: >-
      Following the decision, write the contract as your `summary`: each signature, endpoint, command and data shape,
      with its errors and the requirements that it serves, by number. Every requirement must appear. The finished code
      is held against this text. Plan no subtasks yet. If it was sent back, give all of it again.
    next: plan-gate

  plan-gate:
    run: taskbus step gate plan
    read_only: true
    outcomes: { met: design-review, lacking: design-again, fail: plan-stuck }

  design-review:
    parallel: [solution-architect, security-architect]
    prompt: |
      This time you review a design that others wrote: the decision record and the interfaces in .state/design/, against
      the spec and the code as it is. Write no design of your own. Give each flaw as a finding, with its repair.
      - `approved`: it can be built as written. Minor findings are shown to the user.
      - `changes`: a requirement cannot be met this way, the parts do not fit, or a real threat has no control.
    outcomes: { approved: approve-design, changes: design-again }

  design-again: { max_visits: 2, next: decide, exhausted: plan-stuck }

  plan-stuck:
    ask: >-
      The design keeps coming back. Should it be made again (your note goes with it), be built as it is, or the task
      be dropped?
    outcomes: { again: decide, build: plan-work, drop: fail }

  approve-design:
    ask: >-
      The design has passed its review. `taskbus diff` with this task's id shows the spec, the decision and the
      interfaces. Build it? With `design` or `spec`, your note goes back to that.
    outcomes: { approve: plan-work, design: decide, spec: specify, drop: fail }

  plan-work:
    phase: build
    mode: strategic-planner
    leaf_minutes: 45
    prompt: |
      Plan the subtasks that build the approved design. The spec is in .state/specs/ and the design in .state/design/,
      in the files named after this task.
      - Give each that writes a feature the flow `build`. Scaffolding comes first, on the flow `direct`.
      - Each has one `deliverable`, measurable `acceptance_criteria`, and `estimated_minutes` of at most 45.
      - In `context`, give the paths of the spec and the interfaces, and the requirements that it meets, by number
        (R1, R2). Every requirement must be named by some subtask; if one is met already, plan the test that shows it.
      If the work has come back, plan only what the findings, the failure or the user's note call for, and describe
      it afresh: a subtask with the description of a finished one counts as finished.
    next: build-gate

  build-gate:
    run: taskbus step gate build
    read_only: true
    outcomes: { met: review-gate, lacking: build-again, fail: build-stuck }

  build-again: { max_visits: 2, next: plan-work, exhausted: build-stuck }

  build-stuck:
    ask: >-
      What was built leaves something open. Should more work be planned (your note goes with it), should it go on
      as it is, or should the task be dropped?
    outcomes: { plan: plan-work, go-on: review-gate, drop: fail }

  review-gate:
    phase: review
    run: taskbus step gate review
    read_only: true
    outcomes: { met: check, lacking: sort-findings, fail: build-stuck }

  sort-findings:
    mode: strategic-planner
    tier: standard
    leaf_minutes: 45
    max_visits: 4
    prompt: |
      The critics of the subtasks put off the findings in the report named above. Check each of the newest against
      the code, since later work may have fixed it. Sort those that stand into four kinds, and plan one subtask for
      each kind that has any, or more if it would pass 45 minutes: tests (`test-author`), correctness (`coder-monk`),
      style (`fixer`) and docs (`docu-crafter`). Give each the flow `direct`, a `deliverable`, `estimated_minutes`, its
      findings word for word in `context`, a criterion for each finding, and a description that no earlier subtask has.
      Say in your `summary` which findings you dropped, and why.
      - `planned`: you return subtasks.
      - `nothing`: no finding still stands.
    outcomes: { planned: review-gate, nothing: review-gate }
    exhausted: build-stuck

  check:
    phase: gate
    checks: all
    outcomes: { pass: coverage, fail: fix }

  # Skipped unless the config has a check named `coverage`. Give that check `on_demand: true`.
  coverage:
    checks: coverage
    outcomes: { pass: audit, skipped: audit, fail: fix }

  audit:
    parallel: [code-critic, security-critic, test-critic]
    prompt: |
      This is the last gate before release. The change is what this task's subtasks have landed; the spec is in
      .state/specs/ and the interfaces are in .state/design/. Each of you has one question. Code critic: does the code
      keep the contract in the interfaces, exactly? Security critic: can the feature as a whole be abused? Test critic:
      does every scenario have a test that could fail? Each part has been reviewed, so look at what lies between them.
      - `approved`: only minor findings, or none.
      - `fix`: major findings that a few mechanical edits would fix.
      - `bounce`: a missing requirement, or anything else whose repair needs planning.
      - `critical`: a critical finding.
    outcomes: { approved: merge-gate, fix: fix, bounce: bounce, critical: bounce }

  merge-gate:
    run: taskbus step gate merge
    read_only: true
    outcomes: { met: offer-deploy, lacking: fix, fail: merge-decision }

  fix:
    run: taskbus step gate fix
    read_only: true
    max_visits: 2
    outcomes: { planned: check, fail: merge-decision }
    exhausted: bounce

  bounce: { max_visits: 2, next: plan-work, exhausted: merge-decision }

  merge-decision:
    ask: >-
      This work does not pass the gate, and its own tries are spent. Should it go back to build (your note goes with
      it), be passed as it is, or should the task be dropped? What its subtasks have landed stays in any case.
    outcomes: { bounce: plan-work, merge: offer-deploy, drop: fail }

  offer-deploy:
    phase: deploy
    run: taskbus step deploy offer judged
    read_only: true
    outcomes: { configured: approve-deploy, changed: judge-again, skipped: lessons, fail: deploy-decision }

  judge-again: { max_visits: 2, next: check, exhausted: keeps-changing }

  keeps-changing:
    ask: >-
      The code has changed again since the gate judged it. Should the gate judge it once more, or the deploy be skipped?
    outcomes: { judge: check, skip: lessons }

  approve-deploy:
    ask: Deploy now?
    outcomes: { approve: deploy, skip: lessons }

  deploy:
    run: taskbus step deploy run
    changes_code: false
    outcomes: { deployed: lessons, unapproved: offer-deploy, failed: deploy-decision, fail: deploy-decision }

  deploy-decision:
    ask: >-
      The deploy has not gone well, and taskbus has rolled nothing back. Should it be tried again, go back to build
      (your note goes with it), be accepted as it is, or should the task stop here as failed?
    outcomes: { again: offer-deploy, bounce: plan-work, accept: lessons, stop: fail }

  lessons:
    phase: wisdom
    mode: solution-architect
    tier: standard
    read_only: true
    max_visits: 2
    artifact: .state/reports/{task}-lessons.md
    prompt: |
      The work is over. Look back at what was sent back and why, in the steps above and in .state/reports/, and write
      a short account as your `summary`. Put in `knowledge` each lesson that would have saved a step had it been known
      at the start, as `{ "title", "text" }`: a fact about this project that an agent can act on, and no general advice.
      Plan no subtasks.
      - `learned`: you give at least one note in `knowledge`.
      - `nothing`: nothing happened that the next task needs to know.
    outcomes: { learned: wisdom-gate, nothing: end }
    exhausted: end

  wisdom-gate:
    run: taskbus step gate wisdom
    read_only: true
    outcomes: { met: end, lacking: lessons, fail: end }
