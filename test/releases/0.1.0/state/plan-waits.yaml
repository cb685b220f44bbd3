# Release 0.1.0 wrote this state, and record.ts recorded it. Never edit it.
reported:
  statuses:
    010:plan:did: Blocked
    020:feat:cart: Pending
    030:feat:till: Pending
  spend:
    cost_usd: 0.25
    tokens: 110
  questions:
    q-kl3g62-3:
      - approve
      - reject
files:
  .state/run/.gitignore: |
    *
  .state/run/attempts/kl3g62-1/attempt.json: '{"order":{"id":"kl3g62-1","number":1,"taskId":"010:plan:did","step":"work","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"strategic-planner","tier":"smart","runner":"puppet","edit":[]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-0c28aff61693/taskbus-1","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-0c28aff61693/taskbus-1/.state/tasks/010#plan#did.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093231-kl3g62"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":[],"mustNotModify":[],"dropStrays":false},"process":{"pid":12027,"started":"00000000:186487"}}'
  .state/run/attempts/kl3g62-1/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{}}'
  .state/run/attempts/kl3g62-1/exit-code: |
    0
  .state/run/attempts/kl3g62-1/result.json: '{"taskId":"010:plan:did","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"planned_subtasks":[{"taskId":"TEMP:feat:cart","description":"Write the cart","flow":"direct"},{"taskId":"TEMP:feat:till","description":"Write the till","flow":"direct","dependencies":["TEMP:feat:cart"]}]}'
  .state/run/attempts/kl3g62-1/stderr: ""
  .state/run/attempts/kl3g62-1/stdout: ""
  .state/run/bases.jsonl: |
    {"digest":"cabc50511b49","text":"{\"description\":\"Build a shop\",\"details\":{}}"}
  .state/run/git/log: ""
  .state/run/git/paths: ".state/journal/20261226T093231-kl3g62.jsonl\0.state/questions/q-kl3g62-3.json\0.state/tasks/010#plan#did.json\0project_overview.json\0"
  .state/run/plans/work/last-seen.json: |
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:plan:did",
          "description": "Build a shop",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "strategic-planner"
          },
          "progress": {"revision":4,"status":"Blocked","added":1,"origin":"request","step":"work","stage":"question","attempts":1,"started":1,"last_attempt":"kl3g62-1","writer":"work","basis":"cabc50511b49","cost_usd":0.25,"tokens":110,"digests":["0daffb3138fc"],"landing":"kl3g62-2","outcome":"","question":"q-kl3g62-3","error":"Carry out this plan of 2 tasks for \"Build a shop\"?"}
        },
        {
          "taskId": "020:feat:cart",
          "description": "Write the cart",
          "status": "Pending",
          "dependencies": [],
          "parentTaskId": "010:plan:did",
          "delegation_details": {
            "flow": "direct"
          },
          "progress": {"revision":1,"status":"Pending","added":2,"origin":"subtask"}
        },
        {
          "taskId": "030:feat:till",
          "description": "Write the till",
          "status": "Pending",
          "dependencies": ["020:feat:cart"],
          "parentTaskId": "010:plan:did",
          "delegation_details": {
            "flow": "direct"
          },
          "progress": {"revision":1,"status":"Pending","added":2,"origin":"subtask"}
        }
      ],
      "revision": 2
    }
  .state/run/threads/010#plan#did.jsonl: |
    {"kind":"result","step":"work","mode":"strategic-planner","attempt":1,"wrote":false,"outcome":"Done","text":"Did it."}
git:
  refs:
    - 7a8d1c2fbd459aed82fa7b9c217e28b4fd9b2793 refs/heads/work
  stream: |
    blob
    mark :1
    data 23
    run/
    config.local.yaml

    blob
    mark :2
    data 56
    runner: puppet
    sandbox: off
    retry:
      backoff_seconds: 0

    blob
    mark :3
    data 65
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": []
    }

    reset worktrees/taskbus-1/HEAD
    commit worktrees/taskbus-1/HEAD
    mark :4
    author Tester <tester@example.com> 1798277550 +0000
    committer Tester <tester@example.com> 1798277550 +0000
    data 6
    Start
    M 100644 :1 .state/.gitignore
    M 100644 :2 .state/config.yaml
    M 100644 :3 project_overview.json

    blob
    mark :5
    data 3125
    {"time":"2026-12-26T09:32:31.550Z","type":"run_started","run":"20261226T093231-kl3g62","jobs":4,"in_place":false,"budget_usd":10,"user":"root"}
    {"time":"2026-12-26T09:32:32.229Z","type":"spent","mode":"workflow-coordinator","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:32:32.229Z","type":"triaged","request":"Build a shop","route":"plan","decided_by":"model"}
    {"time":"2026-12-26T09:32:32.276Z","type":"task_added","taskId":"010:plan:did","description":"Build a shop","by":"person"}
    {"time":"2026-12-26T09:32:32.419Z","type":"status_changed","taskId":"010:plan:did","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:32:32.420Z","type":"attempt_started","taskId":"010:plan:did","attempt":1,"step":"work","mode":"strategic-planner","tier":"smart","runner":"puppet"}
    {"time":"2026-12-26T09:32:33.260Z","type":"spent","taskId":"010:plan:did","mode":"strategic-planner","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:32:33.260Z","type":"attempt_ended","taskId":"010:plan:did","attempt":1,"mode":"strategic-planner","status":"Done","summary":"Did it."}
    {"time":"2026-12-26T09:32:33.261Z","type":"task_added","taskId":"020:feat:cart","description":"Write the cart","parentTaskId":"010:plan:did","by":"coordinator"}
    {"time":"2026-12-26T09:32:33.261Z","type":"task_added","taskId":"030:feat:till","description":"Write the till","parentTaskId":"010:plan:did","by":"coordinator"}
    {"time":"2026-12-26T09:32:33.261Z","type":"status_changed","taskId":"010:plan:did","from":"In Progress","to":"Implemented","by":"coordinator"}
    {"time":"2026-12-26T09:32:33.373Z","type":"status_changed","taskId":"010:plan:did","from":"Implemented","to":"Blocked","reason":"Carry out this plan of 2 tasks for \"Build a shop\"?","by":"coordinator"}
    {"time":"2026-12-26T09:32:33.373Z","type":"question_asked","taskId":"010:plan:did","question":{"id":"q-kl3g62-3","taskId":"010:plan:did","priority":"P3","kind":"plan","question":"Carry out this plan of 2 tasks for \"Build a shop\"?","options":[{"label":"approve","description":"Carry it out. Or say in your own words what to change."},{"label":"reject","description":"Cancel the request and its tasks."}],"free_text":true,"answer":"","details":"Did it.\n\n020:feat:cart  (direct)\n  Write the cart\n030:feat:till  (direct)\n  Write the till\n  after 020:feat:cart","asked_at":"2026-12-26T09:32:33.340Z"}}
    {"time":"2026-12-26T09:32:33.438Z","type":"run_ended","summary":{"exit_code":3,"seconds":1.9,"counts":{"Pending":2,"In Progress":0,"Implemented":0,"Done":0,"Validated":0,"Failed":0,"Error":0,"Blocked":1,"Cancelled":0},"finished":[],"unproven":[],"open":[],"spend":{"cost_usd":0.5,"unknown_cost":false,"tokens":220,"by_task":{},"by_mode":{"workflow-coordinator":{"cost_usd":0.25,"unknown_cost":false,"tokens":110},"strategic-planner":{"cost_usd":0.25,"unknown_cost":false,"tokens":110}},"by_model":{"scripted":{"cost_usd":0.5,"unknown_cost":false,"tokens":220}}}}}

    blob
    mark :6
    data 606
    {
      "id": "q-kl3g62-3",
      "taskId": "010:plan:did",
      "priority": "P3",
      "kind": "plan",
      "question": "Carry out this plan of 2 tasks for \"Build a shop\"?",
      "options": [
        {
          "label": "approve",
          "description": "Carry it out. Or say in your own words what to change."
        },
        {
          "label": "reject",
          "description": "Cancel the request and its tasks."
        }
      ],
      "free_text": true,
      "answer": "",
      "details": "Did it.\n\n020:feat:cart  (direct)\n  Write the cart\n030:feat:till  (direct)\n  Write the till\n  after 020:feat:cart",
      "asked_at": "2026-12-26T09:32:33.340Z"
    }

    blob
    mark :7
    data 349
    {"taskId":"010:plan:did","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"planned_subtasks":[{"taskId":"TEMP:feat:cart","description":"Write the cart","flow":"direct"},{"taskId":"TEMP:feat:till","description":"Write the till","flow":"direct","dependencies":["TEMP:feat:cart"]}]}
    blob
    mark :8
    data 1342
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:plan:did",
          "description": "Build a shop",
          "status": "Blocked",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "strategic-planner"
          },
          "progress": {"revision":4,"status":"Blocked","added":1,"origin":"request","step":"work","stage":"question","attempts":1,"started":1,"last_attempt":"kl3g62-1","writer":"work","basis":"cabc50511b49","cost_usd":0.25,"tokens":110,"digests":["0daffb3138fc"],"landing":"kl3g62-2","outcome":"","question":"q-kl3g62-3","error":"Carry out this plan of 2 tasks for \"Build a shop\"?"}
        },
        {
          "taskId": "020:feat:cart",
          "description": "Write the cart",
          "status": "Pending",
          "dependencies": [],
          "parentTaskId": "010:plan:did",
          "delegation_details": {
            "flow": "direct"
          },
          "progress": {"revision":1,"status":"Pending","added":2,"origin":"subtask"}
        },
        {
          "taskId": "030:feat:till",
          "description": "Write the till",
          "status": "Pending",
          "dependencies": ["020:feat:cart"],
          "parentTaskId": "010:plan:did",
          "delegation_details": {
            "flow": "direct"
          },
          "progress": {"revision":1,"status":"Pending","added":2,"origin":"subtask"}
        }
      ],
      "revision": 2
    }

    commit refs/heads/work
    mark :9
    author Tester <tester@example.com> 1798277553 +0000
    committer Tester <tester@example.com> 1798277553 +0000
    data 80
    chore: update taskbus state

    The plan, results and journal at the end of a run.
    from :4
    M 100644 :5 .state/journal/20261226T093231-kl3g62.jsonl
    M 100644 :6 .state/questions/q-kl3g62-3.json
    M 100644 :7 .state/tasks/010#plan#did.json
    M 100644 :8 project_overview.json
