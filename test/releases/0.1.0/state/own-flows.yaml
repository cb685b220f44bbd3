# Release 0.1.0 wrote this state, and record.ts recorded it. Never edit it.
reported:
  statuses:
    010:feat:cart: Done
    020:chore:audit: Pending
  spend:
    cost_usd: 0
    tokens: 0
  questions: {}
files:
  .state/flows/audit.yaml: <<.state/flows/audit.yaml as shipped>>
  .state/flows/build.yaml: <<.state/flows/build.yaml as shipped>>
  .state/flows/consensus.yaml: <<.state/flows/consensus.yaml as shipped>>
  .state/flows/design-qa.yaml: <<.state/flows/design-qa.yaml as shipped>>
  .state/flows/direct.yaml: <<.state/flows/direct.yaml as shipped>>
  .state/flows/file-note.yaml: <<.state/flows/file-note.yaml as shipped>>
  .state/flows/fix-lint.yaml: <<.state/flows/fix-lint.yaml as shipped>>
  .state/flows/hybrid.yaml: <<.state/flows/hybrid.yaml as shipped>>
  .state/flows/issue.yaml: <<.state/flows/issue.yaml as shipped>>
  .state/flows/lifecycle.yaml: <<.state/flows/lifecycle.yaml as shipped>>
  .state/flows/plan.yaml: <<.state/flows/plan.yaml as shipped>>
  .state/flows/retro.yaml: <<.state/flows/retro.yaml as shipped>>
  .state/flows/review-round.yaml: <<.state/flows/review-round.yaml as shipped>>
  .state/flows/review.yaml: <<.state/flows/review.yaml as shipped>>
  .state/flows/supervise.yaml: <<.state/flows/supervise.yaml as shipped>>
  .state/flows/tidy.yaml: <<.state/flows/tidy.yaml as shipped>>
  .state/flows/ui.yaml: <<.state/flows/ui.yaml as shipped>>
  .state/flows/validated.yaml: <<.state/flows/validated.yaml as shipped>>
  .state/run/.gitignore: |
    *
  .state/run/attempts/dik4xc-1/attempt.json: '{"order":{"id":"dik4xc-1","number":1,"taskId":"020:chore:audit","step":"facts","outcomes":["gathered","nothing"],"needsOutcome":true,"maySplit":true,"work":{"kind":"command","command":"taskbus step audit-facts","untrusted":false}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-8fc088a67173/taskbus-1","inPlace":false,"resultPath":"<<scratch>>/project/.state/run/attempts/dik4xc-1/result.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093045-dik4xc"},"limits":{"attemptSeconds":1800,"idleSeconds":1801,"graceSeconds":10},"access":{"edit":["**"],"mustNotModify":[],"dropStrays":false},"process":{"pid":6431,"started":"00000000:175867"}}'
  .state/run/attempts/dik4xc-1/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{"input":"5f98187568c4f99a631483142a9df80c7bcf9aa5"}}'
  .state/run/attempts/dik4xc-1/exit-code: |
    0
  .state/run/attempts/dik4xc-1/result.json: |
    {
      "taskId": "020:chore:audit",
      "status": "Done",
      "outcome": "gathered",
      "summary": "1 finished task, and 1 change that no task explains.\n\nAll the facts are in .state/reports/020#chore#audit.md.\n\n### Files changed outside any task\n\n- implementation_plan.md (commit 1a4a0bb, \"Start\")\n\n### Finished tasks, the newest first\n\n- 010:feat:cart: Do 010:feat:cart\n  Criterion: It has a discount\n  No file of it is on record.",
      "output_references": [
        ".state/reports/020#chore#audit.md"
      ]
    }
  .state/run/attempts/dik4xc-1/stderr: ""
  .state/run/attempts/dik4xc-1/stdout: |
    1 finished task, and 1 change that no task explains.

    All the facts are in .state/reports/020#chore#audit.md.

    ### Files changed outside any task

    - implementation_plan.md (commit 1a4a0bb, "Start")

    ### Finished tasks, the newest first

    - 010:feat:cart: Do 010:feat:cart
      Criterion: It has a discount
      No file of it is on record.
  .state/run/attempts/dik4xc-2/attempt.json: '{"order":{"id":"dik4xc-2","number":2,"taskId":"020:chore:audit","step":"judge","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"auditor","tier":"smart","runner":"puppet","edit":[]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-8fc088a67173/taskbus-1","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-8fc088a67173/taskbus-1/.state/tasks/020#chore#audit.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093045-dik4xc"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":[],"mustNotModify":[],"dropStrays":false},"process":{"pid":6498,"started":"00000000:176022"}}'
  .state/run/attempts/dik4xc-2/ending.json: '{"outcome":{"calls":[],"cause":"stopped"},"change":{"input":"5f98187568c4f99a631483142a9df80c7bcf9aa5"}}'
  .state/run/attempts/dik4xc-2/stderr: ""
  .state/run/attempts/dik4xc-2/stdout: ""
  .state/run/bases.jsonl: |
    {"digest":"14d5ef361fb5","text":"{\"description\":\"Compare the plan with the code, mend small drift, and ask about large drift.\",\"details\":{}}"}
  .state/run/git/log: ""
  .state/run/git/paths: ".state/journal/20261226-commands-t9zpm9.jsonl\0.state/journal/20261226T093045-dik4xc.jsonl\0project_overview.json\0"
  .state/run/plans/work/journal-token: t9zpm9
  .state/run/plans/work/last-seen.json: |
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:cart",
          "description": "Do 010:feat:cart",
          "status": "Done",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "acceptance_criteria": "It has a discount"
          }
        },
        {
          "taskId": "020:chore:audit",
          "description": "Compare the plan with the code, mend small drift, and ask about large drift.",
          "status": "Pending",
          "dependencies": [],
          "priority": "P4",
          "delegation_details": {
            "flow": "audit"
          },
          "progress": {"revision":5,"status":"Pending","added":1,"origin":"chore","step":"judge","stage":"due","attempts":2,"started":2,"last_attempt":"dik4xc-2","digests":["8fd630b87a2c"],"writer":"judge","basis":"14d5ef361fb5","interrupted":true}
        }
      ],
      "revision": 1
    }
  .state/run/threads/020#chore#audit.jsonl: |
    {"kind":"result","step":"facts","attempt":1,"wrote":true,"outcome":"gathered","text":"1 finished task, and 1 change that no task explains.\n\nAll the facts are in .state/reports/020#chore#audit.md.\n\n### Files changed outside any task\n\n- implementation_plan.md (commit 1a4a0bb, \"Start\")\n\n### Finished tasks, the newest first\n\n- 010:feat:cart: Do 010:feat:cart\n  Criterion: It has a discount\n  No file of it is on record.","outputs":[".state/reports/020#chore#audit.md"]}
    {"kind":"note","text":"Attempt 2 was interrupted, and its partial work is kept. It was stopped."}
git:
  refs:
    - 9419fa6600e44862ae66b9f3c53f37694094dabc refs/heads/work
    - a6752fedb952b124e3817bd680da8aac454acd8a refs/taskbus/020#chore#audit
  stream: |
    blob
    mark :1
    data 23
    run/
    config.local.yaml

    blob
    mark :2
    data 79
    runner: puppet
    sandbox: off
    retry:
      backoff_seconds: 0
    checks:
      test: exit 1

    blob
    mark :3
    data 44
    # The cart

    Prices are kept in whole cents.

    blob
    mark :4
    data 333
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:cart",
          "description": "Do 010:feat:cart",
          "status": "Done",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "acceptance_criteria": "It has a discount"
          }
        }
      ]
    }

    reset worktrees/taskbus-1/HEAD
    commit worktrees/taskbus-1/HEAD
    mark :5
    author Tester <tester@example.com> 1798277443 +0000
    committer Tester <tester@example.com> 1798277443 +0000
    data 6
    Start
    M 100644 :1 .state/.gitignore
    M 100644 :2 .state/config.yaml
    M 100644 :3 implementation_plan.md
    M 100644 :4 project_overview.json

    blob
    mark :6
    data 221
    ### Files changed outside any task

    - implementation_plan.md (commit 1a4a0bb, "Start")

    ### Finished tasks, the newest first

    - 010:feat:cart: Do 010:feat:cart
      Criterion: It has a discount
      No file of it is on record.

    commit refs/taskbus/020#chore#audit
    mark :7
    author taskbus <taskbus@localhost> 1798277447 +0000
    committer taskbus <taskbus@localhost> 1798277447 +0000
    data 64
    Work on 020:chore:audit

    {"conflicts":[],"ignoredArtifacts":{}}
    from :5
    M 100644 :6 .state/reports/020#chore#audit.md

    blob
    mark :8
    data 209
    {"time":"2026-12-26T09:30:44.824Z","type":"task_added","taskId":"020:chore:audit","description":"Compare the plan with the code, mend small drift, and ask about large drift.","by":"coordinator","user":"root"}

    blob
    mark :9
    data 1792
    {"time":"2026-12-26T09:30:45.869Z","type":"run_started","run":"20261226T093045-dik4xc","jobs":4,"in_place":false,"budget_usd":10,"user":"root"}
    {"time":"2026-12-26T09:30:46.326Z","type":"notice","text":"Red before any change, in a fresh worktree: test. Failures that are there already will be excused, or the task marked unproven.\nIf all is green in your folder, a worktree lacks something: see `setup` and `copy`."}
    {"time":"2026-12-26T09:30:46.377Z","type":"status_changed","taskId":"020:chore:audit","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:30:46.378Z","type":"attempt_started","taskId":"020:chore:audit","attempt":1,"step":"facts","command":"taskbus step audit-facts"}
    {"time":"2026-12-26T09:30:47.956Z","type":"attempt_ended","taskId":"020:chore:audit","attempt":1,"status":"Done","outcome":"gathered","summary":"1 finished task, and 1 change that no task explains."}
    {"time":"2026-12-26T09:30:47.956Z","type":"attempt_started","taskId":"020:chore:audit","attempt":2,"step":"judge","mode":"auditor","tier":"smart","runner":"puppet"}
    {"time":"2026-12-26T09:30:48.373Z","type":"attempt_ended","taskId":"020:chore:audit","attempt":2,"mode":"auditor"}
    {"time":"2026-12-26T09:30:48.374Z","type":"status_changed","taskId":"020:chore:audit","from":"In Progress","to":"Pending","reason":"It was stopped.","by":"coordinator"}
    {"time":"2026-12-26T09:30:48.394Z","type":"run_ended","summary":{"exit_code":3,"seconds":2.6,"counts":{"Pending":1,"In Progress":0,"Implemented":0,"Done":0,"Validated":0,"Failed":0,"Error":0,"Blocked":0,"Cancelled":0},"finished":[],"unproven":[],"open":[],"stopped":"Stopped. Partial work is kept, and `taskbus run` goes on from it.","spend":{"cost_usd":0,"unknown_cost":false,"tokens":0,"by_task":{},"by_mode":{},"by_model":{}}}}

    blob
    mark :10
    data 884
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:feat:cart",
          "description": "Do 010:feat:cart",
          "status": "Done",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "coder-monk",
            "acceptance_criteria": "It has a discount"
          }
        },
        {
          "taskId": "020:chore:audit",
          "description": "Compare the plan with the code, mend small drift, and ask about large drift.",
          "status": "Pending",
          "dependencies": [],
          "priority": "P4",
          "delegation_details": {
            "flow": "audit"
          },
          "progress": {"revision":5,"status":"Pending","added":1,"origin":"chore","step":"judge","stage":"due","attempts":2,"started":2,"last_attempt":"dik4xc-2","digests":["8fd630b87a2c"],"writer":"judge","basis":"14d5ef361fb5","interrupted":true}
        }
      ],
      "revision": 1
    }

    commit refs/heads/work
    mark :11
    author Tester <tester@example.com> 1798277448 +0000
    committer Tester <tester@example.com> 1798277448 +0000
    data 71
    chore: update taskbus state

    The plan, results and journal at a pause.
    from :5
    M 100644 :8 .state/journal/20261226-commands-t9zpm9.jsonl
    M 100644 :9 .state/journal/20261226T093045-dik4xc.jsonl
    M 100644 :10 project_overview.json
