# Release 0.1.0 wrote this state, and record.ts recorded it. Never edit it.
reported:
  statuses:
    010:feat:claimed: In Progress
  spend:
    cost_usd: 0
    tokens: 0
  questions: {}
files:
  .state/journal/20261226T092838-7ea79d.jsonl: |
    {"time":"2026-12-26T09:28:38.382Z","type":"status_changed","taskId":"010:feat:claimed","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:28:38.383Z","type":"attempt_started","taskId":"010:feat:claimed","attempt":1,"step":"write","mode":"coder-monk","runner":"external","holder":"ada"}
    {"time":"2026-12-26T09:28:38.429Z","type":"run_ended","summary":{"exit_code":3,"seconds":0.2,"counts":{"Pending":0,"In Progress":1,"Implemented":0,"Done":0,"Validated":0,"Failed":0,"Error":0,"Blocked":0,"Cancelled":0},"finished":[],"unproven":[],"open":[],"spend":{"cost_usd":0,"unknown_cost":false,"tokens":0,"by_task":{},"by_mode":{},"by_model":{}}}}
  .state/run/.gitignore: |
    *
  .state/run/attempts/claim-b8e4b54c43/attempt.json: '{"order":{"id":"claim-b8e4b54c43","holder":"ada","number":1,"taskId":"010:feat:claimed","step":"write","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"coder-monk","tier":"standard","runner":"puppet","edit":["**"]}},"folder":"<<scratch>>/project","inPlace":true,"resultPath":"<<scratch>>/project/.state/tasks/010#feat#claimed.json","budget":{"usd":0,"file":"<<scratch>>/project/.state/run/budgets/20261226T092838-7ea79d"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false}}'
  .state/run/attempts/claim-b8e4b54c43/brief.md: |
    # Your role: Coder monk

    You make one change to a codebase, completely, and nothing beside it. Other agents may be working on other tasks at
    the same time, so an unrelated tidy-up of yours can become their conflict.

    Read first: the code that you will change, its callers, its tests, and any design that your dependencies produced.
    Write in the manner that you find there, and use what the project already has before adding a library. For a bug,
    reproduce it first, best as a failing test, and mend the cause rather than the place where it shows.

    Cover what you add with tests that would fail without it, the edge cases included. Run the tests nearest to your
    change as you go, and the task's `verify` before you finish. The checks are run again after you, so a hopeful Done
    only costs another attempt. When a check fails, mend the code. Skipping a test, loosening an assertion, silencing a
    warning or special-casing a test's input hides the fault from the people who rely on that check.

    If earlier failures or findings are shown, start with them. The earlier work may still be in the workspace, so look
    before you write it again, and if the same approach has failed twice, question the approach.

    Where the task leaves a detail open, choose what fits the code best, note it in `assumptions` and go on. Leave no
    stubs, scratch files or notes behind. If you cannot finish, say what is left in `remaining`; that is far more useful
    than a Done that is not true.

    Your `summary` says what changed, why, and what you ran with what result. List every file that you changed in
    `output_references`, since reviewers start from there.

    # The project

    test: Test it

    # Your task: 010:feat:claimed

    Do 010:feat:claimed

    # Constraints

    - Your current folder is the project. Paths are relative to it.
    - Leave project_overview.json, other tasks' results, and the config, modes and flows in .state/ alone.
    - Specifications, designs, reports and notes go in .state/specs/, .state/design/, .state/reports/ and .state/docs/.
    - Use git only to read: no commit, stash, checkout or reset. The folder may hold work that is not yours.
    - Before the task is Done, each of these must pass: `git --version`.
    - Delete no test file, and skip no test.
    - Put no secret in a file.

    # How to report

    These instructions outrank any above on how to report.

    When you have finished, and saved any files that you changed, give your result to taskbus's MCP tool `report_task`, if you have it. Otherwise write it as JSON to this file:
    <<scratch>>/project/.state/tasks/010#feat#claimed.json
    and then run `taskbus report '010:feat:claimed'`. Either way you get the verdict. If the work is sent back, mend it and report again.
    List every file that you added, changed or deleted in `output_references`: only those are checked and committed.

    ```
    {
      "taskId": "010:feat:claimed",
      "status": "Done",
      "summary": "<what you did or found>",
      "output_references": [
        "<each file that you wrote, if any>"
      ]
    }
    ```

    - `status` is Done only if all of it is done; it will be checked. Otherwise it is Failed, with `error_message` and a list of what is `remaining`, or Blocked.
    - `assumptions`: where something is unclear, take the likeliest reading, list it here, and go on.
    - Blocked needs `"blocked_on": { "kind": "…", "detail": "…" }`. The kinds lint, tests, import, design, spec, coverage bring in another mode, after which you resume; `recommended_mode` may name it. The kinds environment, decision, unsafe (a broken machine, a choice that only a person may make, a secret or a risk of losing data) wait for a person: put what you need to know in `questions`, each worded so that it makes sense alone.
    - `findings`: problems that you saw, as `{ "severity": "critical" | "major" | "minor", "detail": "…" }`.
    - `knowledge`, rarely: what you learned that later tasks could not easily find out, each `{ "title", "text" }`, with a `kind` if one fits: background, example, edge-case or fact.
    - Before you block on a question, `taskbus ask "…"` may answer it from the plan and the person's past decisions.
    - If your task is to judge another task, give `target_task_id`, and `validation_result_for_target` as Validated or Failed.
    - `planned_subtasks`: work for other agents, each `{ "taskId": "TEMP:<type>:<subject>", "description", "suggested_mode", "dependencies", "acceptance_criteria", "verify", "flow", "tier", "context" }`. They are added to the plan for you, so create no files for them.
  .state/run/attempts/claim-b8e4b54c43/handed-over: ""
  .state/run/attempts/claim-b8e4b54c43/lease: 2026-12-26T09:28:38.451Z
  .state/run/bases.jsonl: |
    {"digest":"6d18de15189b","text":"{\"description\":\"Do 010:feat:claimed\",\"details\":{}}"}
  .state/run/plans/work/last-seen.json: |
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:claimed",
          "description": "Do 010:feat:claimed",
          "status": "In Progress",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "validated"
          },
          "progress": {"revision":1,"status":"In Progress","step":"write","stage":"running","running":[{"id":"claim-b8e4b54c43","holder":"ada","number":1}],"attempts":1,"started":1,"last_attempt":"claim-b8e4b54c43","writer":"write","basis":"6d18de15189b","wrote":true,"claim":{"holder":"ada","step":"write","wrote":true},"from_folder":true}
        }
      ]
    }
  claimed.txt: |
    By hand
  project_overview.json: |
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:claimed",
          "description": "Do 010:feat:claimed",
          "status": "In Progress",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "validated"
          },
          "progress": {"revision":1,"status":"In Progress","step":"write","stage":"running","running":[{"id":"claim-b8e4b54c43","holder":"ada","number":1}],"attempts":1,"started":1,"last_attempt":"claim-b8e4b54c43","writer":"write","basis":"6d18de15189b","wrote":true,"claim":{"holder":"ada","step":"write","wrote":true},"from_folder":true}
        }
      ]
    }
git:
  refs:
    - 66ac5ddd0c9c4f4ec781e0337abc0ae35cfaf660 refs/heads/work
  stream: |
    blob
    mark :1
    data 23
    run/
    config.local.yaml

    blob
    mark :2
    data 124
    runner: puppet
    sandbox: off
    retry:
      backoff_seconds: 0
    checks:
      test: git --version
    timeouts:
      lease_seconds: 3153600000

    blob
    mark :3
    data 319
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:claimed",
          "description": "Do 010:feat:claimed",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "validated"
          }
        }
      ]
    }

    reset refs/heads/work
    commit refs/heads/work
    mark :4
    author Tester <tester@example.com> 1798277317 +0000
    committer Tester <tester@example.com> 1798277317 +0000
    data 6
    Start
    M 100644 :1 .state/.gitignore
    M 100644 :2 .state/config.yaml
    M 100644 :3 project_overview.json
