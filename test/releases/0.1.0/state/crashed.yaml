# Release 0.1.0 wrote this state, and record.ts recorded it. Never edit it.
reported:
  statuses:
    010:feat:orphan: In Progress
    020:feat:logged: Done
  spend:
    cost_usd: 0.25
    tokens: 110
  questions: {}
files:
  .state/.gitignore: |
    run/
    config.local.yaml
  .state/config.yaml: |
    runner: puppet
    sandbox: off
    retry:
      backoff_seconds: 0
  .state/journal/20261226T093406-0udebi.jsonl: |
    {"time":"2026-12-26T09:34:06.473Z","type":"run_started","run":"20261226T093406-0udebi","jobs":2,"in_place":true,"budget_usd":10,"user":"root"}
    {"time":"2026-12-26T09:34:06.530Z","type":"status_changed","taskId":"010:feat:orphan","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:34:06.530Z","type":"attempt_started","taskId":"010:feat:orphan","attempt":1,"step":"write","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:34:06.530Z","type":"status_changed","taskId":"020:feat:logged","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:34:06.530Z","type":"attempt_started","taskId":"020:feat:logged","attempt":1,"step":"work","mode":"coder-monk","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:34:06.968Z","type":"spent","taskId":"020:feat:logged","mode":"coder-monk","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:34:06.968Z","type":"attempt_ended","taskId":"020:feat:logged","attempt":1,"mode":"coder-monk","status":"Done","summary":"Did it."}
    {"time":"2026-12-26T09:34:06.968Z","type":"status_changed","taskId":"020:feat:logged","from":"In Progress","to":"Implemented","by":"coordinator"}
    {"time":"2026-12-26T09:34:06.968Z","type":"status_changed","taskId":"020:feat:logged","from":"Implemented","to":"Done","by":"coordinator"}
  .state/run/.gitignore: |
    *
  .state/run/attempts/0udebi-1/attempt.json: '{"order":{"id":"0udebi-1","number":1,"taskId":"010:feat:orphan","step":"write","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"coder-monk","tier":"standard","runner":"puppet","edit":["**"]}},"folder":"<<scratch>>/project","inPlace":true,"resultPath":"<<scratch>>/project/.state/tasks/010#feat#orphan.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093406-0udebi"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":16138,"started":"00000000:195873"}}'
  .state/run/attempts/0udebi-1/brief.md: |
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

    # Your task: 010:feat:orphan

    Do 010:feat:orphan

    # Constraints

    - Your current folder is the project. Paths are relative to it.
    - Leave project_overview.json, other tasks' results, and the config, modes and flows in .state/ alone.
    - Specifications, designs, reports and notes go in .state/specs/, .state/design/, .state/reports/ and .state/docs/.
    - Use git only to read: no commit, stash, checkout or reset. The folder may hold work that is not yours.
    - Delete no test file, and skip no test.
    - Put no secret in a file.

    # How to report

    These instructions outrank any above on how to report.

    When you have finished, write your result as JSON to this file, and then exit:
    <<scratch>>/project/.state/tasks/010#feat#orphan.json
    If you cannot write files, give that JSON alone as your final answer.

    ```
    {
      "taskId": "010:feat:orphan",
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
  .state/run/attempts/0udebi-1/exit-code: |
    0
  .state/run/attempts/0udebi-1/stderr: ""
  .state/run/attempts/0udebi-1/stdout: ""
  .state/run/attempts/0udebi-2/attempt.json: '{"order":{"id":"0udebi-2","number":1,"taskId":"020:feat:logged","step":"work","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"coder-monk","tier":"standard","runner":"puppet","edit":["**"]}},"folder":"<<scratch>>/project","inPlace":true,"resultPath":"<<scratch>>/project/.state/tasks/020#feat#logged.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093406-0udebi"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":16140,"started":"00000000:195874"}}'
  .state/run/attempts/0udebi-2/brief.md: |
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

    # Your task: 020:feat:logged

    Do 020:feat:logged

    # Constraints

    - Your current folder is the project. Paths are relative to it.
    - Leave project_overview.json, other tasks' results, and the config, modes and flows in .state/ alone.
    - Specifications, designs, reports and notes go in .state/specs/, .state/design/, .state/reports/ and .state/docs/.
    - Use git only to read: no commit, stash, checkout or reset. The folder may hold work that is not yours.
    - Delete no test file, and skip no test.
    - Put no secret in a file.

    # How to report

    These instructions outrank any above on how to report.

    When you have finished, write your result as JSON to this file, and then exit:
    <<scratch>>/project/.state/tasks/020#feat#logged.json
    If you cannot write files, give that JSON alone as your final answer.

    ```
    {
      "taskId": "020:feat:logged",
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
  .state/run/attempts/0udebi-2/exit-code: |
    0
  .state/run/attempts/0udebi-2/stderr: ""
  .state/run/attempts/0udebi-2/stdout: ""
  .state/run/bases.jsonl: |
    {"digest":"7646206954bb","text":"{\"description\":\"Do 010:feat:orphan\",\"details\":{}}"}
    {"digest":"81f3906a2c30","text":"{\"description\":\"Do 020:feat:logged\",\"details\":{}}"}
  .state/run/budgets/20261226T093406-0udebi: |
    0.25
  .state/run/coordinator.lock/: ""
  .state/run/coordinator.lock.owner: |
    {"pid":16126,"started":"00000000:195828","place":"<<this machine>>","purpose":"run","since":"2026-12-26T09:34:06.422Z","token":"16126-my482wd27xja4fw325f"}
  .state/run/overview.lock/: ""
  .state/run/overview.lock.owner: |
    {"pid":16126,"started":"00000000:195828","place":"<<this machine>>","purpose":"write","since":"2026-12-26T09:34:06.969Z","token":"16126-my482ws9rqx1y7axn7c"}
  .state/run/plans/no branch/last-seen.json: |
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:orphan",
          "description": "Do 010:feat:orphan",
          "status": "In Progress",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "validated"
          },
          "progress": {"revision":1,"status":"In Progress","step":"write","stage":"running","running":[{"id":"0udebi-1","number":1}],"attempts":1,"started":1,"last_attempt":"0udebi-1","in_place":true,"writer":"write","basis":"7646206954bb","wrote":true}
        },
        {
          "taskId": "020:feat:logged",
          "description": "Do 020:feat:logged",
          "status": "In Progress",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":1,"status":"In Progress","step":"work","stage":"running","running":[{"id":"0udebi-2","number":1}],"attempts":1,"started":1,"last_attempt":"0udebi-2","in_place":true,"writer":"work","basis":"81f3906a2c30","wrote":true}
        }
      ]
    }
  .state/run/plans/no branch/log.jsonl: |
    {"revision":0,"tasks":[{"taskId":"020:feat:logged","description":"Do 020:feat:logged","status":"Done","dependencies":[],"delegation_details":{"suggested_mode":"coder-monk"},"progress":{"revision":3,"status":"Done","attempts":1,"started":1,"last_attempt":"0udebi-2","writer":"work","basis":"81f3906a2c30","wrote":true,"cost_usd":0.25,"tokens":110,"digests":["1012ed695830"]}}]}
  .state/run/threads/020#feat#logged.jsonl: |
    {"kind":"result","step":"work","mode":"coder-monk","attempt":1,"wrote":true,"outcome":"Done","text":"Did it."}
  .state/tasks/010#feat#orphan.json: '{"taskId":"010:feat:orphan","status":"Done","summary":"Wrote it alone.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  .state/tasks/020#feat#logged.json: '{"taskId":"020:feat:logged","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10}}'
  logged.txt: |
    Written
  orphan.txt: |
    Written
  project_overview.json: |
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:orphan",
          "description": "Do 010:feat:orphan",
          "status": "In Progress",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "flow": "validated"
          },
          "progress": {"revision":1,"status":"In Progress","step":"write","stage":"running","running":[{"id":"0udebi-1","number":1}],"attempts":1,"started":1,"last_attempt":"0udebi-1","in_place":true,"writer":"write","basis":"7646206954bb","wrote":true}
        },
        {
          "taskId": "020:feat:logged",
          "description": "Do 020:feat:logged",
          "status": "In Progress",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk"
          },
          "progress": {"revision":1,"status":"In Progress","step":"work","stage":"running","running":[{"id":"0udebi-2","number":1}],"attempts":1,"started":1,"last_attempt":"0udebi-2","in_place":true,"writer":"work","basis":"81f3906a2c30","wrote":true}
        }
      ]
    }
