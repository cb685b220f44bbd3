# Release 0.1.0 wrote this state, and record.ts recorded it. Never edit it.
reported:
  statuses:
    010:task:survey: In Progress
  spend:
    cost_usd: 0.25
    tokens: 110
  questions:
    q-q9b5e7-3:
      - approve
      - reject
    q-q9b5e7-4:
      - csv
      - xml
      - reject
files:
  .state/run/.gitignore: |
    *
  .state/run/attempts/q9b5e7-1/attempt.json: '{"order":{"id":"q9b5e7-1","number":1,"taskId":"010:task:survey","step":"work","outcomes":[],"needsOutcome":false,"maySplit":true,"work":{"kind":"mode","mode":"researcher","tier":"standard","runner":"puppet","edit":[]}},"folder":"<<scratch>>/home/.cache/taskbus/worktrees/project-f096bf161be2/taskbus-1","inPlace":false,"resultPath":"<<scratch>>/home/.cache/taskbus/worktrees/project-f096bf161be2/taskbus-1/.state/tasks/010#task#survey.json","budget":{"usd":10,"file":"<<scratch>>/project/.state/run/budgets/20261226T093259-q9b5e7"},"limits":{"attemptSeconds":1800,"idleSeconds":300,"graceSeconds":10},"access":{"edit":[],"mustNotModify":[],"dropStrays":false},"repository":"72930fcfe99a","process":{"pid":13385,"started":"00000000:189217"}}'
  .state/run/attempts/q9b5e7-1/ending.json: '{"outcome":{"calls":[],"exitCode":0,"cause":"exited"},"change":{}}'
  .state/run/attempts/q9b5e7-1/exit-code: |
    0
  .state/run/attempts/q9b5e7-1/result.json: '{"taskId":"010:task:survey","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"proposals":[{"question":"Add a bell?","planned_subtasks":[{"taskId":"TEMP:feat:bell","description":"Write the bell","flow":"direct","suggested_mode":"coder-monk"}]},{"question":"Which format?","options":[{"label":"csv","planned_subtasks":[{"taskId":"TEMP:feat:csv","description":"Write the csv","flow":"direct","suggested_mode":"coder-monk"}]},{"label":"xml","planned_subtasks":[{"taskId":"TEMP:feat:xml","description":"Write the xml","flow":"direct","suggested_mode":"coder-monk"}]}]}]}'
  .state/run/attempts/q9b5e7-1/stderr: ""
  .state/run/attempts/q9b5e7-1/stdout: ""
  .state/run/bases.jsonl: |
    {"digest":"1a509068eb77","text":"{\"description\":\"Do 010:task:survey\",\"details\":{}}"}
  .state/run/git/log: ""
  .state/run/git/paths: ".state/journal/20261226T093259-q9b5e7.jsonl\0.state/questions/q-q9b5e7-3.json\0.state/questions/q-q9b5e7-4.json\0.state/tasks/010#task#survey.json\0project_overview.json\0"
  .state/run/plans/work/last-seen.json: |
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:task:survey",
          "description": "Do 010:task:survey",
          "status": "In Progress",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "researcher"
          },
          "progress": {"revision":3,"status":"In Progress","step":"work","stage":"children","attempts":1,"started":1,"last_attempt":"q9b5e7-1","writer":"work","basis":"1a509068eb77","cost_usd":0.25,"tokens":110,"digests":["3431568dc370"],"outcome":"","proposals":["q-q9b5e7-3","q-q9b5e7-4"]}
        }
      ]
    }
  .state/run/threads/010#task#survey.jsonl: |
    {"kind":"result","step":"work","mode":"researcher","attempt":1,"wrote":false,"outcome":"Done","text":"Did it."}
git:
  refs:
    - 718189a5ab2b8e1fd6f63c5128580be957dce655 refs/heads/work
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
    data 288
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:task:survey",
          "description": "Do 010:task:survey",
          "status": "Pending",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "researcher"
          }
        }
      ]
    }

    reset worktrees/taskbus-1/HEAD
    commit worktrees/taskbus-1/HEAD
    mark :4
    author Tester <tester@example.com> 1798277578 +0000
    committer Tester <tester@example.com> 1798277578 +0000
    data 6
    Start
    M 100644 :1 .state/.gitignore
    M 100644 :2 .state/config.yaml
    M 100644 :3 project_overview.json

    blob
    mark :5
    data 2686
    {"time":"2026-12-26T09:32:59.373Z","type":"run_started","run":"20261226T093259-q9b5e7","jobs":4,"in_place":false,"budget_usd":10,"user":"root"}
    {"time":"2026-12-26T09:32:59.803Z","type":"status_changed","taskId":"010:task:survey","from":"Pending","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:32:59.804Z","type":"attempt_started","taskId":"010:task:survey","attempt":1,"step":"work","mode":"researcher","tier":"standard","runner":"puppet"}
    {"time":"2026-12-26T09:33:00.604Z","type":"spent","taskId":"010:task:survey","mode":"researcher","usage":{"model":"scripted","input_tokens":100,"output_tokens":10,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25}}
    {"time":"2026-12-26T09:33:00.604Z","type":"attempt_ended","taskId":"010:task:survey","attempt":1,"mode":"researcher","status":"Done","summary":"Did it."}
    {"time":"2026-12-26T09:33:00.604Z","type":"status_changed","taskId":"010:task:survey","from":"In Progress","to":"Implemented","by":"coordinator"}
    {"time":"2026-12-26T09:33:00.604Z","type":"question_asked","taskId":"010:task:survey","question":{"id":"q-q9b5e7-3","taskId":"010:task:survey","kind":"proposal","priority":"P3","question":"Add a bell?","options":[{"label":"approve","change":{"add_tasks":[{"taskId":"TEMP:feat:bell","description":"Write the bell","flow":"direct","suggested_mode":"coder-monk"}]}},{"label":"reject","description":"Change nothing."}],"answer":"","asked_at":"2026-12-26T09:33:00.547Z"}}
    {"time":"2026-12-26T09:33:00.605Z","type":"question_asked","taskId":"010:task:survey","question":{"id":"q-q9b5e7-4","taskId":"010:task:survey","kind":"proposal","priority":"P3","question":"Which format?","options":[{"label":"csv","change":{"add_tasks":[{"taskId":"TEMP:feat:csv","description":"Write the csv","flow":"direct","suggested_mode":"coder-monk"}]}},{"label":"xml","change":{"add_tasks":[{"taskId":"TEMP:feat:xml","description":"Write the xml","flow":"direct","suggested_mode":"coder-monk"}]}},{"label":"reject","description":"Change nothing."}],"answer":"","asked_at":"2026-12-26T09:33:00.547Z"}}
    {"time":"2026-12-26T09:33:00.688Z","type":"status_changed","taskId":"010:task:survey","from":"Implemented","to":"In Progress","by":"coordinator"}
    {"time":"2026-12-26T09:33:00.753Z","type":"run_ended","summary":{"exit_code":3,"seconds":1.4,"counts":{"Pending":0,"In Progress":1,"Implemented":0,"Done":0,"Validated":0,"Failed":0,"Error":0,"Blocked":0,"Cancelled":0},"finished":[],"unproven":[],"open":[],"spend":{"cost_usd":0.25,"unknown_cost":false,"tokens":110,"by_task":{},"by_mode":{"researcher":{"cost_usd":0.25,"unknown_cost":false,"tokens":110}},"by_model":{"scripted":{"cost_usd":0.25,"unknown_cost":false,"tokens":110}}}}}

    blob
    mark :6
    data 561
    {
      "id": "q-q9b5e7-3",
      "taskId": "010:task:survey",
      "kind": "proposal",
      "priority": "P3",
      "question": "Add a bell?",
      "options": [
        {
          "label": "approve",
          "change": {
            "add_tasks": [
              {
                "taskId": "TEMP:feat:bell",
                "description": "Write the bell",
                "flow": "direct",
                "suggested_mode": "coder-monk"
              }
            ]
          }
        },
        {
          "label": "reject",
          "description": "Change nothing."
        }
      ],
      "answer": "",
      "asked_at": "2026-12-26T09:33:00.547Z"
    }

    blob
    mark :7
    data 831
    {
      "id": "q-q9b5e7-4",
      "taskId": "010:task:survey",
      "kind": "proposal",
      "priority": "P3",
      "question": "Which format?",
      "options": [
        {
          "label": "csv",
          "change": {
            "add_tasks": [
              {
                "taskId": "TEMP:feat:csv",
                "description": "Write the csv",
                "flow": "direct",
                "suggested_mode": "coder-monk"
              }
            ]
          }
        },
        {
          "label": "xml",
          "change": {
            "add_tasks": [
              {
                "taskId": "TEMP:feat:xml",
                "description": "Write the xml",
                "flow": "direct",
                "suggested_mode": "coder-monk"
              }
            ]
          }
        },
        {
          "label": "reject",
          "description": "Change nothing."
        }
      ],
      "answer": "",
      "asked_at": "2026-12-26T09:33:00.547Z"
    }

    blob
    mark :8
    data 635
    {"taskId":"010:task:survey","status":"Done","summary":"Did it.","usage":{"model":"scripted","cost_usd":0.25,"input_tokens":100,"output_tokens":10},"proposals":[{"question":"Add a bell?","planned_subtasks":[{"taskId":"TEMP:feat:bell","description":"Write the bell","flow":"direct","suggested_mode":"coder-monk"}]},{"question":"Which format?","options":[{"label":"csv","planned_subtasks":[{"taskId":"TEMP:feat:csv","description":"Write the csv","flow":"direct","suggested_mode":"coder-monk"}]},{"label":"xml","planned_subtasks":[{"taskId":"TEMP:feat:xml","description":"Write the xml","flow":"direct","suggested_mode":"coder-monk"}]}]}]}
    blob
    mark :9
    data 581
    {
      "project_name": "test",
      "goal": "Test it",
      "tasks": [
        {
          "taskId": "010:task:survey",
          "description": "Do 010:task:survey",
          "status": "In Progress",
          "dependencies": [],
          "delegation_details": {
            "suggested_mode": "researcher"
          },
          "progress": {"revision":3,"status":"In Progress","step":"work","stage":"children","attempts":1,"started":1,"last_attempt":"q9b5e7-1","writer":"work","basis":"1a509068eb77","cost_usd":0.25,"tokens":110,"digests":["3431568dc370"],"outcome":"","proposals":["q-q9b5e7-3","q-q9b5e7-4"]}
        }
      ]
    }

    commit refs/heads/work
    mark :10
    author Tester <tester@example.com> 1798277580 +0000
    committer Tester <tester@example.com> 1798277580 +0000
    data 80
    chore: update taskbus state

    The plan, results and journal at the end of a run.
    from :4
    M 100644 :5 .state/journal/20261226T093259-q9b5e7.jsonl
    M 100644 :6 .state/questions/q-q9b5e7-3.json
    M 100644 :7 .state/questions/q-q9b5e7-4.json
    M 100644 :8 .state/tasks/010#task#survey.json
    M 100644 :9 project_overview.json
